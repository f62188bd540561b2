import { ADDRESS_WORDS } from "../../core/address.ts";
import { readAddressText } from "../../core/read-address.ts";
import type { Login } from "../../input/messages/message.ts";
import { SOURCE } from "../../input/packets/packet.ts";
import { HistoryKey, Scope } from "../../traffic/history/history-key.ts";
import { HistoryTable, namesOf } from "../../traffic/history/history-table.ts";
import { LONGEST_PAUSE } from "../../traffic/history/use-history.ts";
import { hashText } from "../../traffic/messages/hash-text.ts";

enum Tally {
  worth,
}

enum Mark {
  typed,
  repeats,
  /** When either was last added to. */
  lastSign,
}

/** What packets have shown of a client's failures since it last logged in to a service, with no long pause. */
export interface Witnessed {
  readonly typed: number;
  /** Those with an account and a password that it had sent before. */
  readonly repeats: number;
}

/** A log tells of the same failures as the packets, but without their signs of innocence. This keeps those for it. */
export class PacketWitness extends HistoryTable {
  private readonly key = new HistoryKey();
  private readonly addresses = new Int32Array(2 * ADDRESS_WORDS);

  constructor(capacity: number) {
    super({ tallies: namesOf(Tally), marks: namesOf(Mark), novelties: 0 }, capacity);
  }

  addLogin({ ends, service, time, outcome, typed }: Login, isRepeat: boolean): void {
    if (outcome === "succeeded" && this.size > 0) {
      const slot = this.find(this.keyFor(ends.client, service), time);
      if (slot >= 0) this.clear(slot, time);
    }
    if (outcome !== "failed" || !(typed || isRepeat)) return;
    const slot = this.open(this.keyFor(ends.client, service), time);
    if (this.isStale(slot, time)) this.clear(slot, time);
    this.setMark(slot, Mark.lastSign, time);
    this.add(slot, Tally.worth);
    this.addToMark(slot, typed ? Mark.typed : Mark.repeats);
  }

  of({ ends, service, time }: Login): Witnessed {
    const found = this.size > 0 ? this.find(this.keyFor(ends.client, service), time) : -1;
    const slot = this.isStale(found, time) ? -1 : found;
    return { typed: this.mark(slot, Mark.typed), repeats: this.mark(slot, Mark.repeats) };
  }

  /** Such a pause ends a streak, and the signs of one streak must not excuse the next. */
  private isStale(slot: number, time: number): boolean {
    return Math.abs(time - this.mark(slot, Mark.lastSign)) > LONGEST_PAUSE;
  }

  /** A log knows neither the server's address nor its port, so the service's name stands for both. */
  private keyFor(client: string, service: string) {
    readAddressText(client, this.addresses, SOURCE);
    return this.key.set(this.addresses, 0, hashText(service) & 0x7fff).of(Scope.client);
  }
}
