import { SECOND } from "../../core/time.ts";
import { copyPacket, Fragment, Packet, Protocol, TcpFlag } from "../../input/packets/packet.ts";
import { FlowIndex, type FlowKey } from "../flow-index.ts";
import { COUNTS, Count } from "../windows/activity.ts";
import { type HostWindows, isWindowedProtocol } from "../windows/host-windows.ts";
import { isEchoRequest, isIcmpError, readQuotedKey } from "./icmp.ts";
import { hidesSigns, isKeyExchange, NO_SIGN, refusesLogin, requestSign, SIGNS } from "./payload-signs.ts";

const DEFAULT_CAPACITY = 1 << 18;
/** After this much silence, the same 5-tuple is a new conversation. */
export const IDLE = 300 * SECOND;
/** How many answered, recently active conversations an eviction passes over before it takes one anyway. */
const MOST_SPARED = 8;
const SPARED_WITHIN = 60 * SECOND;
const FIRST_UNPRIVILEGED_PORT = 1024;
const MOST_IN_FLIGHT = 1 << 22;
const SYN_ACK = TcpFlag.syn | TcpFlag.ack;

// A record is four words and then two times, so that one cache line holds it.
const STATE = 0;
const ROW = 1;
const EPOCH = 2;
const SERVER_SEQUENCE = 3;
const RECORD_WORDS = 8;
const START = 2;
const LAST = 3;
const RECORD_TIMES = 4;

enum State {
  used = 1,
  /** The initiator is the receiver of the packet that made the index key. */
  flipped = 2,
  sawSyn = 4,
  sawSynAck = 8,
  answered = 16,
  established = 32,
  proved = 64,
  ended = 128,
  initiatorSpokeLast = 256,
  responderSpokeLast = 512,
  pinged = 1024,
  /** The bits from here up count the packets that an ICMP error may still be about. */
  oneUnrefused = 1 << 16,
  mostUnrefused = 1 << 30,
}

/** Follows two-way conversations in a fixed table, and counts what each does into the host windows. */
export class Conversations {
  opened = 0;
  /** Pushed out of the full table while still active; if one goes on, it counts as new. */
  evicted = 0;
  private readonly index: FlowIndex;
  private readonly records: Int32Array;
  private readonly times: Float64Array;
  private readonly quoted: FlowKey = new Packet();
  private readonly counts: Float32Array;
  private hand = -1;
  private held?: Packet;

  constructor(
    private readonly windows: HostWindows,
    private readonly capacity = DEFAULT_CAPACITY,
  ) {
    this.index = new FlowIndex(capacity);
    this.records = new Int32Array(capacity * RECORD_WORDS);
    this.times = new Float64Array(this.records.buffer);
    this.counts = windows.log.counts;
  }

  addPacket(packet: Packet): void {
    if (this.held !== undefined || !this.windows.isNear(packet.time)) this.addAcrossJump(packet);
    else this.count(packet);
  }

  /** One wrong timestamp must not close every window, so a jump in time waits for the next packet to confirm it. */
  private addAcrossJump(packet: Packet): void {
    const { held } = this;
    this.held = held ? undefined : copyPacket(packet);
    if (!held) return;
    if (this.windows.isNear(packet.time)) held.time = packet.time;
    this.count(held);
    this.addPacket(packet);
  }

  private count(packet: Packet): void {
    this.windows.advanceTo(packet.time);
    if (!isWindowedProtocol(packet.protocol) || (isIcmpError(packet) && this.refuseQuoted(packet))) return;
    let slot = this.index.find(packet);
    const opens = slot < 0 || this.startsAfresh(slot, packet);
    if (slot < 0) slot = this.insert(packet);
    if (opens) this.restart(slot, packet);
    else if (this.revealsClient(slot, packet)) this.flip(slot);

    const isReply = this.isReply(slot);
    const at = this.countsOf(slot, packet, isReply, packet);
    if (at < 0) return;
    if (opens) this.countOpening(at, packet);
    const state = slot * RECORD_WORDS + STATE;
    if (this.records[state] < State.mostUnrefused) this.records[state] += State.oneUnrefused;
    if (isReply) this.countReply(slot, at, packet);
    else this.countSent(slot, at, packet);
  }

  private isReply(slot: number): boolean {
    return this.index.reversed !== ((this.records[slot * RECORD_WORDS + STATE] & State.flipped) !== 0);
  }

  private startsAfresh(slot: number, packet: Packet): boolean {
    if (Math.abs(packet.time - this.times[slot * RECORD_TIMES + LAST]) > IDLE) return true;
    const state = this.records[slot * RECORD_WORDS + STATE];
    if (isEchoRequest(packet) && this.isReply(slot)) {
      // All ICMP between two hosts is one conversation, so whoever pings takes it over from a side that is not.
      return (state & State.pinged) === 0 || this.records[slot * RECORD_WORDS + EPOCH] !== this.windows.epoch;
    }
    if ((packet.tcpFlags & SYN_ACK) !== TcpFlag.syn) return false;
    return (state & State.ended) !== 0 || (state & State.sawSyn) === 0;
  }

  /** A capture that begins in mid-connection may meet the server first; the client shows itself by asking for more. */
  private revealsClient(slot: number, packet: Packet): boolean {
    return (
      (this.records[slot * RECORD_WORDS + STATE] & (State.sawSyn | State.flipped)) === 0 &&
      packet.protocol === Protocol.tcp &&
      this.index.reversed &&
      packet.payloadLength > 0 &&
      packet.destinationPort < packet.sourcePort &&
      packet.sourcePort >= FIRST_UNPRIVILEGED_PORT
    );
  }

  private flip(slot: number): void {
    this.records[slot * RECORD_WORDS + STATE] = State.used | State.flipped | State.answered;
    this.records[slot * RECORD_WORDS + EPOCH] = 0;
    this.times[slot * RECORD_TIMES + LAST] = Number.NaN;
  }

  private restart(slot: number, packet: Packet): void {
    this.opened++;
    this.records[slot * RECORD_WORDS + STATE] = State.used | (this.index.reversed ? State.flipped : 0);
    this.records[slot * RECORD_WORDS + EPOCH] = 0;
    this.times[slot * RECORD_TIMES + START] = packet.time;
    this.times[slot * RECORD_TIMES + LAST] = Number.NaN;
  }

  /** Slots are reused in a ring, so the oldest unanswered conversation goes first. */
  private insert(packet: Packet): number {
    for (let spared = 0; ; spared++) {
      const slot = this.hand + 1 < this.capacity ? this.hand + 1 : 0;
      this.hand = slot;
      const state = this.records[slot * RECORD_WORDS + STATE];
      if (state !== 0) {
        const active =
          (state & State.ended) === 0 && packet.time - this.times[slot * RECORD_TIMES + LAST] < SPARED_WITHIN;
        if (active && state & State.answered && spared < MOST_SPARED) continue;
        if (active) this.evicted++;
        this.index.remove(slot);
      }
      this.index.insert(slot, packet);
      return slot;
    }
  }

  /** Where the conversation's counts for this tick start, or a negative number if it is not watched. */
  private countsOf(slot: number, key: FlowKey, isReply: boolean, { time }: Packet): number {
    const { records, times, windows } = this;
    const record = slot * RECORD_WORDS;
    if (records[record + EPOCH] !== windows.epoch) {
      records[record + ROW] = windows.beginActivity(
        key,
        isReply,
        time,
        times[slot * RECORD_TIMES + START],
        times[slot * RECORD_TIMES + LAST],
      );
      records[record + EPOCH] = windows.epoch;
    }
    times[slot * RECORD_TIMES + LAST] = time;
    const row = records[record + ROW];
    if (row >= 0) windows.log.times[2 * row + 1] = time;
    return row * COUNTS;
  }

  /** Sets a state bit and, the first time, counts the event and returns true. */
  private mark(slot: number, bit: number, count: number): boolean {
    if (this.records[slot * RECORD_WORDS + STATE] & bit) return false;
    this.records[slot * RECORD_WORDS + STATE] |= bit;
    this.counts[count]++;
    return true;
  }

  /** An ICMP error about a packet that was really sent is its conversation's refusal, not traffic of its own. */
  private refuseQuoted(packet: Packet): boolean {
    const slot = readQuotedKey(packet, this.quoted) ? this.index.find(this.quoted) : -1;
    if (slot < 0 || this.records[slot * RECORD_WORDS + STATE] < State.oneUnrefused) return false;
    this.records[slot * RECORD_WORDS + STATE] -= State.oneUnrefused;
    const isReply = this.isReply(slot);
    const at = this.countsOf(slot, this.quoted, isReply, packet);
    if (at >= 0 && isReply) this.mark(slot, State.ended, at + Count.refused);
    return true;
  }

  private countOpening(at: number, packet: Packet): void {
    const flags = packet.tcpFlags & SYN_ACK;
    this.counts[at + Count.opened]++;
    if (flags === TcpFlag.syn) this.counts[at + Count.openedBySyn]++;
    if (flags === SYN_ACK) this.counts[at + Count.openedBySynAck]++;
  }

  private countSent(slot: number, at: number, packet: Packet): void {
    const { counts } = this;
    const { payloadLength } = packet;
    counts[at + Count.packets]++;
    counts[at + Count.bytes] += packet.ipLength;
    if (payloadLength > 0) {
      counts[at + Count.payloadPackets]++;
      counts[at + Count.payloadBytes] += payloadLength;
      counts[at + Count.payloadSquares] += payloadLength * payloadLength;
    }
    if (packet.fragment !== Fragment.none) counts[at + Count.fragments]++;
    if (packet.fragment === Fragment.later || packet.protocol === Protocol.udp) return;
    if (packet.protocol === Protocol.tcp) this.countSentSegment(slot, at, packet);
    else if (isIcmpError(packet)) counts[at + Count.icmpErrors]++;
    else if (isEchoRequest(packet)) {
      counts[at + Count.echoRequests]++;
      this.records[slot * RECORD_WORDS + STATE] |= State.pinged;
    }
  }

  private countSentSegment(slot: number, at: number, packet: Packet): void {
    const { counts, records } = this;
    const record = slot * RECORD_WORDS;
    const flags = packet.tcpFlags;
    if (flags & TcpFlag.syn) {
      counts[at + Count.synPackets]++;
      if (!(flags & TcpFlag.ack)) records[record + STATE] |= State.sawSyn;
    } else if (flags & TcpFlag.rst) {
      counts[at + Count.resetPackets]++;
      records[record + STATE] |= State.ended;
    } else if (flags & TcpFlag.ack && records[record + STATE] & State.sawSyn) {
      this.mark(slot, State.established, at + Count.established);
      const lead = (packet.tcpAcknowledgement - records[record + SERVER_SEQUENCE]) | 0;
      if (lead === 1 && records[record + STATE] & State.sawSynAck) records[record + STATE] |= State.proved;
      // Each packet must know the sequence too, or a forger could ride on a real client's connection.
      if (records[record + STATE] & State.proved && Math.abs(lead) < MOST_IN_FLIGHT) counts[at + Count.provedPackets]++;
    }
    if (flags & TcpFlag.fin) this.mark(slot, State.ended, at + Count.finished);
    if (packet.payloadLength === 0) return;

    const sign = requestSign(packet);
    if (hidesSigns(packet)) for (const count of SIGNS) counts[at + count] = Number.NaN;
    else if (sign !== NO_SIGN) counts[at + sign]++;
    // A flood need not wait for answers, so each HTTP request is a turn of its own.
    records[record + STATE] &= ~(
      State.responderSpokeLast | (sign === Count.httpRequests ? State.initiatorSpokeLast : 0)
    );
    if (this.mark(slot, State.initiatorSpokeLast, at + Count.requests)) this.countSize(at + Count.requestSizes, packet);
  }

  private countReply(slot: number, at: number, packet: Packet): void {
    const { counts, records } = this;
    const record = slot * RECORD_WORDS;
    const flags = packet.tcpFlags;
    counts[at + Count.replyPackets]++;
    counts[at + Count.replyPayloadBytes] += packet.payloadLength;
    if (flags & TcpFlag.rst) {
      if (!(records[record + STATE] & State.answered)) this.mark(slot, State.ended, at + Count.refused);
      records[record + STATE] |= State.ended;
      return;
    }
    this.mark(slot, State.answered, at + Count.answered);
    if ((flags & SYN_ACK) === SYN_ACK) records[record + STATE] |= State.sawSynAck;
    records[record + SERVER_SEQUENCE] = packet.tcpSequence;
    if (flags & TcpFlag.fin) this.mark(slot, State.ended, at + Count.finished);
    if (packet.payloadLength === 0 || packet.protocol !== Protocol.tcp) return;
    if (refusesLogin(packet)) counts[at + Count.loginRefusals]++;
    records[record + STATE] &= ~State.initiatorSpokeLast;
    if (this.mark(slot, State.responderSpokeLast, at + Count.responses))
      this.countSize(at + Count.responseSizes, packet);
  }

  private countSize(at: number, packet: Packet): void {
    if (isKeyExchange(packet)) return;
    this.counts[at]++;
    this.counts[at + 1] += packet.payloadLength;
    this.counts[at + 2] += packet.payloadLength * packet.payloadLength;
  }
}
