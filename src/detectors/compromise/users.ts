import { SECOND } from "../../core/time.ts";
import { DESTINATION, SOURCE } from "../../input/packets/packet.ts";
import { HistoryTable, Span } from "../../traffic/history/history-table.ts";
import { RecordMark } from "./host-records.ts";

const DAY = 86_400 * SECOND;
/** Fewer events may be chance, or forged. */
const LEAST_EVENTS = 4;
/** What about this many hosts use in a day is one of the site's own services. */
const MANY = 8;

/** Counts the hosts that have a record about each name or service. */
export class Users extends HistoryTable {
  constructor(
    private readonly records: HistoryTable,
    capacity: number,
  ) {
    super({ tallies: ["hosts"], marks: [], novelties: 0 }, capacity);
  }

  /** Call at each event of the record in `slot`. */
  count(slot: number, time: number): void {
    const { records } = this;
    const day = 1 + Math.floor((time - records.mark(slot, RecordMark.first)) / DAY);
    if (records.mark(slot, RecordMark.count) < LEAST_EVENTS || records.mark(slot, RecordMark.countedOn) >= day) return;
    records.setMark(slot, RecordMark.countedOn, day);
    this.add(this.open(this.subjectOf(slot), time), 0);
  }

  /** A host that was found before the others came stays found. */
  isWidelyUsed(slot: number): boolean {
    const { records } = this;
    if (records.mark(slot, RecordMark.reportedAt) > 0) return false;
    return this.tally(this.find(this.subjectOf(slot), records.mark(slot, RecordMark.last)), 0, Span.day) >= MANY;
  }

  private subjectOf(slot: number) {
    const key = this.records.keyOf(slot);
    key.addresses.fill(0, SOURCE, DESTINATION);
    return key;
  }
}
