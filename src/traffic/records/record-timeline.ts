import { SECOND } from "../../core/time.ts";
import type { FlowRecord } from "../../input/records/flow-record.ts";
import { LONGEST_WINDOW, TICK } from "../windows/window-lengths.ts";
import { LiveHorizon } from "./live-horizon.ts";
import type { RecordSink, RecordSinkOptions } from "./record-sink.ts";
import { type HeldRecord, RecordTable } from "./record-table.ts";
import { TickQueue } from "./tick-queue.ts";

const DEFAULT_CAPACITY = 1 << 19;
/** The rest of the table is kept free, so that a slot is quick to find. */
const FULL_SHARE = 7 / 8;
/** Bounds the work that one record can cause. */
const LONGEST_COUNTED = 3600 * SECOND;
/** Longer than Zeek and Suricata wait before they log a silent connection. */
const MOST_LATE = 900 * SECOND;
/** So many records in a row, too late or merely late, mean that time itself has stepped back. */
const STEP_BACK_RUN = { tooLate: 32, late: 4096 };

export const tickOf = (time: number): number => Math.floor(time / TICK);

/** Puts records, which come late and in any order, into the order of time, holding a bounded number. */
export abstract class RecordTimeline implements RecordSink {
  private readonly table: RecordTable;
  private readonly queue = new TickQueue();
  private readonly horizon: LiveHorizon;
  /** Everything before this time has been passed on. */
  private passed = Number.NEGATIVE_INFINITY;
  private lateRun = 0;
  /** The dropped records of that run, which are taken after all if it proves to be a step back. */
  private readonly strays: FlowRecord[] = [];
  private lateRecords = 0;
  private droppedRecords = 0;

  /** With `keepsEvery`, no record is dropped for being too late. */
  constructor(
    { capacity = DEFAULT_CAPACITY, delaySeconds }: RecordSinkOptions,
    private readonly keepsEvery = false,
  ) {
    this.table = new RecordTable(capacity);
    this.horizon = new LiveHorizon(delaySeconds);
  }

  /** Called before the records of each tick, and as live time passes. */
  protected abstract reach(time: number): void;

  /**
   * Takes the part of a record that starts at its cursor, as if it happened `shift` later. Returns when the next part
   * starts, or NaN if there is none.
   */
  protected abstract take(record: HeldRecord, shift: number): number;

  get counters(): RecordSink["counters"] {
    return { conversations: this.table.opened, lateRecords: this.lateRecords, droppedRecords: this.droppedRecords };
  }

  addRecord(record: FlowRecord): void {
    const { table, horizon } = this;
    while (table.held >= FULL_SHARE * table.capacity) this.passEarliest();
    if (record.end > horizon.now + LONGEST_WINDOW) this.bringBack(record);
    if (record.end < this.passed) {
      if (!this.admitLate(record)) return;
    } else if (this.lateRun > 0) this.lateRun = this.strays.length = 0;
    horizon.hear(record.end);
    let cursor = Math.max(record.start, record.end - LONGEST_COUNTED);
    const shift = cursor < this.passed ? this.shiftFor(record) : 0;
    cursor = Math.max(cursor, this.passed - shift);
    const slot = table.add(record, cursor);
    if (slot >= 0) this.queue.add(tickOf(cursor + shift), slot);
  }

  advanceClock(now: number): void {
    const settled = tickOf(this.horizon.read(now));
    while (this.queue.earliest < settled) this.passEarliest();
    if (!(settled * TICK > this.passed)) return;
    this.passed = settled * TICK;
    this.reach(this.passed);
  }

  *finishing(): Iterable<void> {
    while (this.table.held > 0) yield this.passEarliest();
  }

  /**
   * Moves a late record on by whole minutes, so that its last minute is still counted. Records then keep their spacing,
   * where a batch that was all put at the present would look like a burst. A crowded table cannot hold them that long.
   */
  private shiftFor({ start, end }: FlowRecord): number {
    const period = this.table.held > this.table.capacity / 2 ? SECOND : LONGEST_WINDOW;
    this.lateRecords++;
    return Math.max(0, Math.ceil((this.passed - Math.max(start, end - period)) / period)) * period;
  }

  /** A live record from the future has a wrong clock or time zone, and would otherwise wait until then. */
  private bringBack(record: FlowRecord): void {
    const lead = Math.round((record.end - this.horizon.now) / LONGEST_WINDOW) * LONGEST_WINDOW;
    record.start -= lead;
    record.end -= lead;
  }

  private admitLate(record: FlowRecord): boolean {
    const tooLate = record.end < this.passed - MOST_LATE;
    const run = ++this.lateRun;
    if (tooLate ? run >= STEP_BACK_RUN.tooLate || this.table.held === 0 : run >= STEP_BACK_RUN.late) {
      this.stepBack();
    } else if (tooLate && !this.keepsEvery) {
      this.droppedRecords++;
      this.strays.push(record.copy());
      return false;
    }
    return true;
  }

  private stepBack(): void {
    while (this.table.held > 0) this.passEarliest();
    this.passed = Number.NEGATIVE_INFINITY;
    this.horizon.restart();
    this.droppedRecords -= this.strays.length;
    for (const stray of this.strays.splice(0)) this.addRecord(stray);
  }

  private passEarliest(): void {
    const { table, queue } = this;
    const tick = queue.earliest;
    this.passed = tick * TICK;
    this.reach(this.passed);
    const slots = queue.takeEarliest();
    table.seal(slots);
    for (const slot of slots) {
      const record = table.load(slot);
      const ticksLate = tick - tickOf(record.cursor);
      const next = this.take(record, ticksLate * TICK);
      if (Number.isNaN(next)) table.release(slot);
      else {
        table.advance(slot, record.cursor, next);
        queue.add(tickOf(next) + ticksLate, slot);
      }
    }
  }
}
