import { hashAddress, Network } from "../../core/address.ts";
import { SECOND } from "../../core/time.ts";
import { SOURCE } from "../../input/packets/packet.ts";
import { FlowIndex, type FlowKey, KEY_PORTS, KEY_PROTOCOL, KEY_WORDS } from "../flow-index.ts";
import { Novelty } from "./novelty.ts";

/** A tally is kept three times. Each copy fades to 1/e over its span, so it is about the count within that span. */
export enum Span {
  tenMinutes = 0,
  hour = 1,
  day = 2,
}
const SPAN_SECONDS = [600, 3600, 86_400];
const SPANS = SPAN_SECONDS.length;

/** Every record starts with these times. */
const FIRST_SEEN = 0;
const FADED = 1;
/** Of an IPv6 /64: a hash of the one address seen, or `SEVERAL`. */
const ADDRESS = 2;
const SEVERAL = -1;
const FIRST_MARK = 3;
export const PAGE_SLOTS = 256;
/** How many records compete for their places with each newcomer. */
const CANDIDATES = 8;
const DAY = SPAN_SECONDS[Span.day] * SECOND;
const KEPT_FACTORS = 256;
const FACTORS = Float64Array.from({ length: KEPT_FACTORS * SPANS }, (_, at) =>
  factor(Math.floor(at / SPANS), at % SPANS),
);

function factor(seconds: number, span: number): number {
  return Math.exp(-seconds / SPAN_SECONDS[span]);
}

export interface TableLayout {
  /** Counts that fade. Records with the least of the first, over a day, make room for new ones. */
  readonly tallies: readonly string[];
  /** Values that stay as they are set, at first 0. */
  readonly marks: readonly string[];
  /** How many sets of values each record can tell new members of. */
  readonly novelties: number;
}

/** A bounded table of fading counts, by addresses, protocol and port. */
export class HistoryTable {
  evicted = 0;
  size = 0;
  readonly novelty: Novelty;
  /** The names of a record's values, in order. */
  readonly fields: readonly string[];
  readonly values: Float64Array;
  /** One for each page of slots, set when a record there changes. */
  readonly changedPages: Uint8Array;
  private readonly index: FlowIndex;
  private readonly width: number;
  private readonly firstTally: number;
  private hand = 0;

  constructor(
    { tallies, marks, novelties }: TableLayout,
    private readonly capacity: number,
  ) {
    const spanned = tallies.flatMap((tally) => SPAN_SECONDS.map((seconds) => `${tally}/${seconds}`));
    this.fields = ["firstSeen", "faded", "address", ...marks, ...spanned];
    this.width = this.fields.length;
    this.firstTally = this.width - spanned.length;
    this.index = new FlowIndex(capacity);
    this.values = new Float64Array(capacity * this.width);
    this.novelty = new Novelty(capacity, novelties);
    this.changedPages = new Uint8Array(Math.ceil(capacity / PAGE_SLOTS));
  }

  /** The key's slot, brought up to `time`, or -1. */
  find(key: FlowKey, time: number): number {
    const slot = this.index.find(key);
    if (slot >= 0) this.fade(slot, time);
    return slot;
  }

  /** Like `find`, and makes a record if there is none. */
  open(key: FlowKey, time: number): number {
    const found = this.find(key, time);
    if (found >= 0) return found;
    const isUnused = this.size < this.capacity;
    const slot = isUnused ? this.size++ : this.evict(time);
    this.index.insert(slot, key);
    // Wide records are mostly never written, and then take no memory.
    if (isUnused) this.begin(slot, time);
    else this.clear(slot, time);
    return slot;
  }

  add(slot: number, tally: number, amount = 1): void {
    const at = slot * this.width + this.firstTally + SPANS * tally;
    for (let span = 0; span < SPANS; span++) this.values[at + span] += amount;
    this.changedPages[(slot / PAGE_SLOTS) | 0] = 1;
  }

  /** 0 for slot -1, like `mark`. */
  tally(slot: number, tally: number, span: Span): number {
    return slot < 0 ? 0 : this.values[slot * this.width + this.firstTally + SPANS * tally + span];
  }

  mark(slot: number, mark: number): number {
    return slot < 0 ? 0 : this.values[slot * this.width + FIRST_MARK + mark];
  }

  setMark(slot: number, mark: number, value: number): void {
    this.values[slot * this.width + FIRST_MARK + mark] = value;
    this.changedPages[(slot / PAGE_SLOTS) | 0] = 1;
  }

  addToMark(slot: number, mark: number, amount = 1): void {
    this.setMark(slot, mark, this.mark(slot, mark) + amount);
  }

  /** How long the record has been kept, in seconds, up to the time that it was last brought to. */
  age(slot: number): number {
    const at = slot * this.width;
    return slot < 0 ? 0 : (this.values[at + FADED] - this.values[at + FIRST_SEEN]) / SECOND;
  }

  /** A day's tally without its last few minutes, so that an attack is not its own yardstick. */
  earlier(slot: number, tally: number): number {
    return this.tally(slot, tally, Span.day) - this.tally(slot, tally, Span.tenMinutes);
  }

  /** The mean of that, a second. */
  usualRate(slot: number, tally: number): number {
    const exposure = (span: Span): number => SPAN_SECONDS[span] * (1 - factor(this.age(slot), span));
    return this.earlier(slot, tally) / (exposure(Span.day) - exposure(Span.tenMinutes));
  }

  clear(slot: number, time: number): void {
    const { values, width } = this;
    for (let at = slot * width; at < (slot + 1) * width; at++) values[at] = 0;
    this.novelty.clear(slot);
    this.begin(slot, time);
  }

  /** Notes the address that the record's source has just used. */
  noteSource(slot: number, addresses: Int32Array): void {
    const [at, hash] = [slot * this.width + ADDRESS, (hashAddress(addresses, SOURCE, 0) >>> 0) + 1];
    this.values[at] = this.values[at] === 0 || this.values[at] === hash ? hash : SEVERAL;
  }

  /** That address, or its /64 if the source has used several. */
  sourceOf(slot: number, address: Int32Array): string {
    return `${new Network(address, this.values[slot * this.width + ADDRESS] === SEVERAL ? 64 : 128)}`;
  }

  keyOf(slot: number): FlowKey {
    const key = this.index.keys.subarray(slot * KEY_WORDS);
    const [sourcePort, destinationPort] = [key[KEY_PORTS] >>> 16, key[KEY_PORTS] & 0xffff];
    return { addresses: key.slice(0, KEY_PORTS), sourcePort, destinationPort, protocol: key[KEY_PROTOCOL] };
  }

  protected fade(slot: number, time: number): void {
    const { values, width } = this;
    const at = slot * width;
    const elapsed = time - values[at + FADED];
    // Joined recordings step back in time, and what comes then is not the same host's.
    if (elapsed < -DAY) this.clear(slot, time);
    if (!(elapsed >= SECOND)) return;
    const seconds = Math.floor(elapsed / SECOND);
    if (Math.floor(time / DAY) !== Math.floor(values[at + FADED] / DAY)) this.novelty.clear(slot);
    values[at + FADED] += seconds * SECOND;
    for (let span = 0; span < SPANS; span++) {
      const kept = seconds < KEPT_FACTORS ? FACTORS[seconds * SPANS + span] : factor(seconds, span);
      for (let place = at + this.firstTally + span; place < at + width; place += SPANS) values[place] *= kept;
    }
  }

  private begin(slot: number, time: number): void {
    this.values[slot * this.width + FIRST_SEEN] = this.values[slot * this.width + FADED] = time;
    this.changedPages[(slot / PAGE_SLOTS) | 0] = 1;
  }

  /** A crowd of newcomers mostly displaces its own members, since each of them weighs so little. */
  private evict(time: number): number {
    const { values, width } = this;
    let [lightest, least] = [0, Number.POSITIVE_INFINITY];
    for (let candidate = 0; candidate < CANDIDATES; candidate++) {
      // A stride that is prime to the size, since neighbours came at the same time and are alike.
      this.hand = (this.hand + 7919) % this.capacity;
      const idleDays = Math.abs(time - values[this.hand * width + FADED]) / DAY;
      const weight = this.tally(this.hand, 0, Span.day) / (1 + idleDays * idleDays);
      if (weight < least) [lightest, least] = [this.hand, weight];
    }
    this.index.remove(lightest);
    this.evicted++;
    return lightest;
  }
}

/** The names of an enum's members, in order. */
export function namesOf(members: object): string[] {
  return Object.values(members).filter((member) => typeof member === "string");
}
