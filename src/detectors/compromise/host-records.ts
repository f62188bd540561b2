import { ADDRESS_WORDS, hashAddress } from "../../core/address.ts";
import { SECOND } from "../../core/time.ts";
import type { Ends } from "../../input/messages/message.ts";
import { DESTINATION, SOURCE } from "../../input/packets/packet.ts";
import type { FlowKey } from "../../traffic/flow-index.ts";
import { Admission } from "../../traffic/history/admission.ts";
import { HistoryTable, namesOf } from "../../traffic/history/history-table.ts";
import { readEnds } from "../../traffic/history/read-ends.ts";

/** The index takes a key and its reverse for one. With this source port, no key's reverse is another key. */
const NO_PORT = 0xffff;

/** A host and what it deals with: an address with its protocol and port, or the hash of a name. One is reused. */
export class HostKey implements FlowKey {
  readonly addresses = new Int32Array(2 * ADDRESS_WORDS);
  readonly sourcePort = NO_PORT;
  destinationPort = 0;
  protocol = 0;

  /** Sets the two addresses. */
  between(ends: Pick<Ends, "client" | "server">): this {
    readEnds(ends, this.addresses);
    return this;
  }

  at(protocol: number, port: number): this {
    this.protocol = protocol;
    this.destinationPort = Math.min(port, NO_PORT - 1);
    return this;
  }

  /** Puts a name in place of the server. `sort` keeps several records of one name apart. */
  about(hash: number, sort = 0): this {
    const { addresses } = this;
    addresses[DESTINATION] = addresses[DESTINATION + 1] = addresses[DESTINATION + 2] = 0;
    addresses[DESTINATION + 3] = hash;
    return this.at(0, sort);
  }
}

export enum RecordMark {
  /** Of events, since the record began or last fell silent. */
  count,
  first,
  last,
  /** These two are counts. */
  scoredAt,
  reportedAt,
  /** Its latest score reached the threshold. */
  flagged,
  /** The day on which the host was last counted among its subject's users. */
  countedOn,
}
const OWN_MARKS = namesOf(RecordMark);

export interface RecordLayout<Measure extends string, Note extends string> {
  /** What is kept of each of a record's last `depth` events, beside its time. */
  readonly measures: readonly Measure[];
  readonly depth: number;
  /** Values of the record as a whole. */
  readonly notes: readonly Note[];
  /** After this long without an event, a record starts anew. */
  readonly silenceSeconds: number;
}

/** A bounded table of what hosts did last. Records with few events make room for new ones. */
export class HostRecords<Measure extends string, Note extends string = never> extends HistoryTable {
  private readonly admission = new Admission();
  private readonly columns: readonly (Measure | "time")[];
  private readonly firstColumn: number;

  constructor(
    private readonly layout: RecordLayout<Measure, Note>,
    capacity: number,
  ) {
    const { measures, depth, notes } = layout;
    const columns = ["time" as const, ...measures];
    const places = columns.flatMap((column) => Array.from({ length: depth }, (_, at) => `${column}/${at}`));
    super({ tallies: ["events"], marks: [...OWN_MARKS, ...notes, ...places], novelties: 0 }, capacity);
    this.columns = columns;
    this.firstColumn = OWN_MARKS.length + notes.length;
  }

  /** The key's slot, or -1 if it has none and its host, or hosts that may be forged, make records too fast. */
  admit(key: HostKey, time: number): number {
    const slot = this.find(key, time);
    if (slot < 0) return this.admission.admits(hashAddress(key.addresses, SOURCE, 0), time) ? this.open(key, time) : -1;
    const last = this.mark(slot, RecordMark.last);
    if (last > 0 && time - last > this.layout.silenceSeconds * SECOND) this.clear(slot, time);
    return slot;
  }

  /** Values must be finite, since records are stored. */
  push(slot: number, time: number, event: Readonly<Record<Measure, number>>): void {
    const { measures, depth } = this.layout;
    const count = this.count(slot);
    const at = this.firstColumn + (count % depth);
    this.setMark(slot, at, time);
    for (let column = 0; column < measures.length; column++)
      this.setMark(slot, at + (column + 1) * depth, event[measures[column]]);
    if (count === 0) this.setMark(slot, RecordMark.first, time);
    this.setMark(slot, RecordMark.last, Math.max(time, this.mark(slot, RecordMark.last)));
    this.setMark(slot, RecordMark.count, count + 1);
    this.add(slot, 0);
  }

  count(slot: number): number {
    return this.mark(slot, RecordMark.count);
  }

  secondsOf(slot: number): number {
    return (this.mark(slot, RecordMark.last) - this.mark(slot, RecordMark.first)) / SECOND;
  }

  hasEventNear(slot: number, time: number, within: number): boolean {
    if (time - this.mark(slot, RecordMark.last) >= within) return false;
    const kept = Math.min(this.count(slot), this.layout.depth);
    for (let at = 0; at < kept; at++) if (Math.abs(this.mark(slot, this.firstColumn + at) - time) < within) return true;
    return false;
  }

  /** One measure of the events that are kept, oldest first. */
  recent(slot: number, measure: Measure | "time"): number[] {
    const { depth } = this.layout;
    const [count, start] = [this.count(slot), this.firstColumn + this.columns.indexOf(measure) * depth];
    const values = [];
    for (let event = Math.max(0, count - depth); event < count; event++)
      values.push(this.mark(slot, start + (event % depth)));
    return values;
  }

  note(slot: number, note: Note): number {
    return this.mark(slot, OWN_MARKS.length + this.layout.notes.indexOf(note));
  }

  setNote(slot: number, note: Note, value: number): void {
    this.setMark(slot, OWN_MARKS.length + this.layout.notes.indexOf(note), value);
  }
}
