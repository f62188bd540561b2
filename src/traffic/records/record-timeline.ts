import { SECOND } from "../../core/time.ts";
import type { Message } from "../../input/messages/message.ts";
import { FlowRecord, type RecordFormat } from "../../input/records/flow-record.ts";
import type { RecordSink, RecordSinkOptions } from "../../input/records/record-sink.ts";
import { REORDERING } from "../clock.ts";
import { hashKey } from "../flow-index.ts";
import { TickQueue } from "../tick-queue.ts";
import { LONGEST_WINDOW, TICK } from "../windows/window-lengths.ts";
import { LiveHorizon } from "./live-horizon.ts";
import { type HeldRecord, RecordTable } from "./record-table.ts";

const DEFAULT_CAPACITY = 1 << 19;
/** The rest of the table is kept free, so that a slot is quick to find. */
const FULL_SHARE = 7 / 8;
/** Bounds the work that one record can cause. */
const LONGEST_COUNTED = 3600 * SECOND;
/** Longer than Zeek and Suricata wait before they log a silent connection. */
const MOST_LATE = 900 * SECOND;
/** So many records in a row, too late or merely late, mean that time itself has stepped back. */
const STEP_BACK_RUN = { tooLate: 32, late: 4096 };

/** Flow records are logged when they end, so messages beside them wait far longer than for each other. */
const HELD_MESSAGES = { alone: 1 << 10, besideRecords: 1 << 17 };
/** As many as the processor's nearest cache holds. */
const SEALED_TOGETHER = 64;
const ADDED_TOGETHER = 32;

export const tickOf = (time: number): number => Math.floor(time / TICK);

export interface TimelineTaker {
  /** Called before the records and messages of each tick, and as live time passes. */
  reach(time: number): void;
  /**
   * Takes the part of a record that starts at its cursor, as if it happened `shift` later. Returns when the next part
   * starts, or NaN if there is none.
   */
  take(record: HeldRecord, shift: number): number;
  onMessage?(message: Message): void;
  /** Called before the first record of each run of one format. */
  onFormat?(format: RecordFormat): void;
  /** No record is dropped for being too late. */
  readonly keepsEvery?: boolean;
}

/** Puts flow records and logged messages, which come late and in any order, into the order of time, holding a bounded number. */
export class RecordTimeline implements RecordSink {
  private readonly table: RecordTable;
  private readonly queue = new TickQueue<number | Message>();
  private readonly horizon: LiveHorizon;
  /** Everything before this time has been passed on. */
  private passed = Number.NEGATIVE_INFINITY;
  private heldMessages = 0;
  private format?: RecordFormat;
  private hasMessages = false;
  private lateRun = 0;
  /** The dropped records of that run, which are taken after all if it proves to be a step back. */
  private readonly strays: FlowRecord[] = [];
  /** Records wait here until something could tell, so that their look-ups' cache misses overlap. */
  private readonly arrived = Array.from({ length: ADDED_TOGETHER }, () => new FlowRecord());
  private readonly hashes = new Int32Array(2 * ADDED_TOGETHER);
  private arrivals = 0;
  private lateRecords = 0;
  private droppedRecords = 0;

  constructor(
    private readonly taker: TimelineTaker,
    { capacity = DEFAULT_CAPACITY, delaySeconds, asCaptured }: RecordSinkOptions = {},
  ) {
    this.table = new RecordTable(capacity, asCaptured);
    this.horizon = new LiveHorizon(delaySeconds);
  }

  get counters(): RecordSink["counters"] {
    const { table, horizon, passed, lateRecords, droppedRecords } = this;
    const delaySeconds = Number.isFinite(passed) ? Math.max(0, horizon.now - passed) / SECOND : horizon.delaySeconds;
    const live = Number.isFinite(horizon.now) && { delaySeconds };
    return { conversations: table.opened, duplicateRecords: table.duplicates, lateRecords, droppedRecords, ...live };
  }

  addRecord(record: FlowRecord): void {
    if (record.format !== this.format) {
      this.placeArrivals();
      this.taker.onFormat?.(record.format);
      this.format = record.format;
    }
    this.hashes[this.arrivals] = hashKey(record);
    this.arrived[this.arrivals++].copyFrom(record);
    if (this.arrivals === ADDED_TOGETHER) this.placeArrivals();
  }

  /** One that is happening now never waits, since it may call for a block. Nor does a late one, which is never dropped. */
  addMessage(message: Message): void {
    const { horizon } = this;
    const { time } = message;
    this.placeArrivals();
    const alone = this.format === undefined;
    this.hasMessages = true;
    if (alone) horizon.hear(time);
    const present = time > horizon.now - LONGEST_WINDOW;
    if (present && alone) this.passUntil(Math.min(time, horizon.now));
    if (alone && time < this.passed - MOST_LATE && ++this.lateRun >= STEP_BACK_RUN.tooLate) this.stepBack();
    else if (alone && time >= this.passed) this.lateRun = 0;
    if (present || time < this.passed + REORDERING) this.taker.onMessage?.(message);
    else this.hold(message);
  }

  advanceClock(now: number): void {
    this.placeArrivals();
    // Only flow records are worth waiting for.
    const settled = tickOf(this.horizon.read(now, this.format !== undefined || !this.hasMessages)) * TICK;
    if (!(settled > this.passed)) return;
    this.passUntil(settled);
    this.taker.reach(settled);
  }

  /** Passes on all that is held from before the tick of `time`. */
  passUntil(time: number): void {
    this.placeArrivals();
    const tick = tickOf(time);
    while (this.queue.earliest < tick) this.passEarliest();
    this.passed = Math.max(this.passed, tick * TICK);
  }

  *finishing(): Iterable<void> {
    this.placeArrivals();
    while (this.queue.earliest < Number.POSITIVE_INFINITY) yield this.passEarliest();
  }

  private placeArrivals(): void {
    const { arrived, hashes, arrivals } = this;
    if (arrivals === 0) return;
    this.arrivals = 0;
    this.table.prepare(hashes, arrivals);
    for (let at = 0; at < arrivals; at++) this.place(arrived[at], hashes[at]);
  }

  private place(record: FlowRecord, hash: number): void {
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
    const slot = table.add(record, hash, cursor);
    if (slot >= 0) this.queue.add(tickOf(cursor + shift), slot);
  }

  private hold(message: Message): void {
    this.queue.add(tickOf(message.time), message);
    this.heldMessages++;
    while (this.heldMessages > (this.format ? HELD_MESSAGES.besideRecords : HELD_MESSAGES.alone)) this.passEarliest();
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
    } else if (tooLate && !this.taker.keepsEvery) {
      this.droppedRecords++;
      this.strays.push(record.copy());
      return false;
    }
    return true;
  }

  private stepBack(): void {
    Array.from(this.finishing());
    this.lateRun = 0;
    this.passed = Number.NEGATIVE_INFINITY;
    this.horizon.restart();
    this.droppedRecords -= this.strays.length;
    for (const stray of this.strays.splice(0)) this.place(stray, hashKey(stray));
  }

  private passEarliest(): void {
    const { queue } = this;
    const tick = queue.earliest;
    const items = queue.takeEarliest();
    this.passed = tick * TICK;
    this.taker.reach(this.passed);
    for (let at = 0; at < items.length; at++) {
      if (at % SEALED_TOGETHER === 0) this.table.seal(items, at, Math.min(items.length, at + SEALED_TOGETHER));
      const item = items[at];
      if (typeof item === "number") this.passRecord(item, tick);
      else {
        this.heldMessages--;
        this.taker.onMessage?.(item);
      }
    }
  }

  private passRecord(slot: number, tick: number): void {
    const { table } = this;
    const record = table.load(slot);
    const ticksLate = tick - tickOf(record.cursor);
    const next = this.taker.take(record, ticksLate * TICK);
    if (Number.isNaN(next)) table.release(slot);
    else {
      table.advance(slot, record.cursor, next);
      this.queue.add(tickOf(next) + ticksLate, slot);
    }
  }
}
