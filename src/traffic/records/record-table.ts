import { SECOND } from "../../core/time.ts";
import { TcpFlag } from "../../input/packets/packet.ts";
import { FlowRecord, type RecordSide } from "../../input/records/flow-record.ts";
import { IDLE } from "../conversations/conversations.ts";
import { FlowIndex, KEY_PORTS, KEY_PROTOCOL, KEY_WORDS } from "../flow-index.ts";
import { beganConversation, hasFlag } from "./initiator.ts";

/** Records of opposite directions are one conversation's if their times come this near. */
const PAIRING_GAP = 5 * SECOND;

/** Two observers of one flow agree on its times this well. */
const CLOCK_SLACK = 2 * SECOND;

/** A slot's doubles. Each side has packets, bytes and payload bytes; the first side is the sender of the slot's key. */
enum Value {
  start = 0,
  end = 1,
  began = 2,
  lastActive = 3,
  cursor = 4,
  sampling = 5,
  sides = 6,
  count = 15,
}
/** Its last words. */
enum Word {
  state = 24,
  icmpType = 25,
  flags = 26,
  /** Who reported each side. */
  origins = 28,
  count = 30,
}
enum State {
  indexed = 1,
  held = 2,
  unpaired = 4,
  /** The second side is the initiator. */
  flipped = 8,
  opens = 16,
  estimated = 32,
  /** This record or an earlier one of its conversation had a SYN from the initiator. */
  sawSyn = 64,
  /** Its observer tells of one direction at a time. */
  oneWay = 128,
}

/** A record with both directions and the initiator as its source, and its place in its conversation. */
export class HeldRecord extends FlowRecord {
  /** No earlier record of the conversation is known. */
  opens = false;
  /** When the conversation began, and when it was last counted as active; NaN if never. */
  began = Number.NaN;
  lastActive = Number.NaN;
  /** The part from this time on is still to be counted. */
  cursor = Number.NaN;
}

/**
 * Holds records in a ring, joins those of opposite directions, and links each to its conversation's previous one. A
 * released record stays until its slot is needed, so that its successor can find it.
 */
export class RecordTable {
  held = 0;
  opened = 0;
  duplicates = 0;
  /** Means nothing, but keeps the compiler from dropping the reads that fill the cache. */
  fetched = 0;
  private readonly index: FlowIndex;
  private readonly values: Float64Array;
  private readonly words: Int32Array;
  private readonly loaded = new HeldRecord();
  private hand = -1;

  constructor(
    readonly capacity: number,
    private readonly keepsDuplicates = false,
  ) {
    this.index = new FlowIndex(capacity);
    this.values = new Float64Array(capacity * Value.count);
    this.words = new Int32Array(this.values.buffer);
  }

  /** The slot that now holds the record, or -1 if it joined its other direction or is a duplicate. There must be a slot to spare. */
  add(record: FlowRecord, hash: number, cursor: number): number {
    const { index, values, words } = this;
    if (record.eitherWay && !beganConversation(record, record.backward.tcpFlags, record.start)) record.reverse();
    const previous = index.search(record, hash);
    const { reversed } = index;
    if (previous >= 0 && !this.keepsDuplicates && this.repeats(previous, record, reversed)) {
      this.duplicates++;
      return -1;
    }
    if (previous >= 0 && reversed && this.pair(previous, record)) return -1;
    const continues = previous >= 0 && this.continues(previous, record, reversed);
    const inherited = continues ? this.inheritedState(previous, record, reversed) : State.opens;
    const began = continues ? Math.min(record.start, values[previous * Value.count + Value.began]) : record.start;
    const lastActive = continues ? values[previous * Value.count + Value.end] : Number.NaN;
    if (previous >= 0) {
      this.unindex(previous);
      index.search(record, hash);
    }
    if (!continues) this.opened++;
    const slot = this.takeSlot();
    index.insert(slot, record);
    const at = slot * Value.count;
    values[at + Value.start] = record.start;
    values[at + Value.end] = record.end;
    values[at + Value.began] = began;
    values[at + Value.lastActive] = lastActive;
    values[at + Value.cursor] = cursor;
    values[at + Value.sampling] = record.sampling;
    this.storeSide(slot, 0, record.forward);
    this.storeSide(slot, 1, record.backward);
    words[slot * Word.count + Word.icmpType] = record.icmpType;
    words[slot * Word.count + Word.origins] = words[slot * Word.count + Word.origins + 1] = record.origin;
    words[slot * Word.count + Word.state] =
      State.indexed |
      State.held |
      inherited |
      (record.backward.packets === 0 ? State.unpaired : 0) |
      (record.oneWay ? State.oneWay : 0) |
      (record.estimated ? State.estimated : 0) |
      (hasFlag(record.forward.tcpFlags, TcpFlag.syn) ? State.sawSyn : 0);
    return slot;
  }

  /** Fetches what adding records of these hashes will read. The second half of `hashes` is scratch. */
  prepare(hashes: Int32Array, count: number): void {
    const { index, words } = this;
    let found = count;
    for (let ahead = 1; ahead <= count; ahead++) {
      const slot = (this.hand + ahead) & (this.capacity - 1);
      const state = words[slot * Word.count + Word.state];
      hashes[found] = index.hashIn(slot);
      found += Number((state & (State.indexed | State.held)) === State.indexed);
    }
    index.fetch(hashes, found);
  }

  /**
   * From now on these records take no other direction. It reads all that `load` will, in a loop of its own, so that their
   * cache misses overlap.
   */
  seal(slots: readonly unknown[], from: number, to: number): void {
    const { words } = this;
    const { keys } = this.index;
    for (let at = from; at < to; at++) {
      const slot = slots[at];
      if (typeof slot !== "number") continue;
      const word = slot * Word.count;
      const key = slot * KEY_WORDS;
      words[word + Word.state] &= ~State.unpaired;
      this.fetched ^= words[word] ^ words[word + Word.count / 2] ^ keys[key] ^ keys[key + KEY_PROTOCOL];
    }
  }

  /** One reused object. */
  load(slot: number): HeldRecord {
    const { values, words, loaded } = this;
    const { keys } = this.index;
    const at = slot * Value.count;
    const key = slot * KEY_WORDS;
    const state = words[slot * Word.count + Word.state];
    for (let word = 0; word < KEY_PORTS; word++) loaded.addresses[word] = keys[key + word];
    loaded.sourcePort = keys[key + KEY_PORTS] >>> 16;
    loaded.destinationPort = keys[key + KEY_PORTS] & 0xffff;
    loaded.protocol = keys[key + KEY_PROTOCOL];
    loaded.icmpType = words[slot * Word.count + Word.icmpType];
    loaded.start = values[at + Value.start];
    loaded.end = values[at + Value.end];
    loaded.began = values[at + Value.began];
    loaded.lastActive = values[at + Value.lastActive];
    loaded.cursor = values[at + Value.cursor];
    loaded.sampling = values[at + Value.sampling];
    loaded.opens = (state & State.opens) !== 0;
    loaded.estimated = (state & State.estimated) !== 0;
    this.loadSide(slot, 0, loaded.forward);
    this.loadSide(slot, 1, loaded.backward);
    if (state & State.flipped) loaded.reverse();
    return loaded;
  }

  /** Notes how far a long record has been counted. */
  advance(slot: number, lastActive: number, cursor: number): void {
    this.values[slot * Value.count + Value.lastActive] = lastActive;
    this.values[slot * Value.count + Value.cursor] = cursor;
  }

  release(slot: number): void {
    this.words[slot * Word.count + Word.state] &= ~State.held;
    this.held--;
  }

  private takeSlot(): number {
    const { words } = this;
    let slot = this.hand;
    do slot = (slot + 1) & (this.capacity - 1);
    while (words[slot * Word.count + Word.state] & State.held);
    if (words[slot * Word.count + Word.state] & State.indexed) this.unindex(slot);
    this.hand = slot;
    this.held++;
    return slot;
  }

  private unindex(slot: number): void {
    this.index.remove(slot);
    this.words[slot * Word.count + Word.state] &= ~State.indexed;
  }

  /** The time between a slot's record and another; negative if they overlap. */
  private gap(slot: number, { start, end }: FlowRecord): number {
    const at = slot * Value.count;
    return Math.max(start - this.values[at + Value.end], this.values[at + Value.start] - end);
  }

  /** Whether another observer has reported this direction of the conversation for this time. The first is believed. */
  private repeats(previous: number, record: FlowRecord, reversed: boolean): boolean {
    const { values } = this;
    const at = previous * Value.count;
    const side = Number(reversed);
    if (record.origin === this.words[previous * Word.count + Word.origins + side]) return false;
    if (values[at + Value.sides + 3 * side] === 0 || record.sampling < values[at + Value.sampling]) return false;
    const covered = Math.max(values[at + Value.start] + CLOCK_SLACK, values[at + Value.end] - CLOCK_SLACK);
    return record.start < covered && record.end > values[at + Value.began] - CLOCK_SLACK;
  }

  private pair(slot: number, record: FlowRecord): boolean {
    const { values, words } = this;
    const at = slot * Value.count;
    const word = slot * Word.count;
    const state = words[word + Word.state];
    if (!(state & State.unpaired && record.sampling === values[at + Value.sampling])) return false;
    // A log has one direction in each record only where another log has the other.
    const isHalf = record.backward.packets === 0 && record.origin !== words[word + Word.origins];
    if (!(isHalf || (record.oneWay && state & State.oneWay))) return false;
    if (this.gap(slot, record) > PAIRING_GAP) return false;
    const start = values[at + Value.start];
    const flips = state & State.opens && beganConversation(record, words[word + Word.flags], start);
    words[word + Word.state] = (state & ~State.unpaired) | (flips ? State.flipped : 0);
    if (words[word + Word.state] & State.flipped) words[word + Word.icmpType] = record.icmpType;
    if (values[at + Value.cursor] === start) values[at + Value.cursor] = Math.min(start, record.start);
    values[at + Value.start] = Math.min(start, record.start);
    values[at + Value.end] = Math.max(values[at + Value.end], record.end);
    values[at + Value.began] = Math.min(values[at + Value.began], record.start);
    words[word + Word.origins + 1] = record.origin;
    this.storeSide(slot, 1, record.forward);
    return true;
  }

  private isReply(previous: number, record: FlowRecord, reversed: boolean): boolean {
    return record.oneWay && reversed !== ((this.words[previous * Word.count + Word.state] & State.flipped) !== 0);
  }

  /** As with packets, a SYN starts afresh unless it repeats that of a conversation that is still open. */
  private continues(previous: number, record: FlowRecord, reversed: boolean): boolean {
    const { words } = this;
    const word = previous * Word.count;
    const gap = this.gap(previous, record);
    if (gap > IDLE) return false;
    if (gap <= 0 || !hasFlag(record.forward.tcpFlags, TcpFlag.syn) || this.isReply(previous, record, reversed))
      return true;
    const ending = TcpFlag.fin | TcpFlag.rst;
    const ended = hasFlag(words[word + Word.flags], ending) || hasFlag(words[word + Word.flags + 1], ending);
    return !ended && (words[word + Word.state] & State.sawSyn) !== 0;
  }

  private inheritedState(previous: number, record: FlowRecord, reversed: boolean): number {
    const sawSyn = this.words[previous * Word.count + Word.state] & State.sawSyn;
    return sawSyn | (this.isReply(previous, record, reversed) ? State.flipped : 0);
  }

  private storeSide(slot: number, side: number, { packets, bytes, payloadBytes, tcpFlags }: RecordSide): void {
    const at = slot * Value.count + Value.sides + 3 * side;
    this.values[at] = packets;
    this.values[at + 1] = bytes;
    this.values[at + 2] = payloadBytes;
    this.words[slot * Word.count + Word.flags + side] = tcpFlags;
  }

  private loadSide(slot: number, side: number, into: RecordSide): void {
    const { values } = this;
    const at = slot * Value.count + Value.sides + 3 * side;
    into.set(values[at], values[at + 1], this.words[slot * Word.count + Word.flags + side], values[at + 2]);
  }
}
