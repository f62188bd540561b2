import { SECOND } from "../../core/time.ts";
import type { Login, Message } from "../../input/messages/message.ts";
import { Fragment, Packet, Protocol, TcpFlag } from "../../input/packets/packet.ts";
import type { AnalysisOptions } from "../analyzers/analysis.ts";
import { Analysis } from "../analyzers/analysis.ts";
import type { FlowIndex, FlowKey } from "../flow-index.ts";
import { FIRST_UNPRIVILEGED_PORT } from "../services.ts";
import { tableSizes } from "../table-sizes.ts";
import { COUNTS, Count } from "../windows/activity.ts";
import { type HostWindows, isWindowedProtocol } from "../windows/host-windows.ts";
import { ConversationTable } from "./conversation-table.ts";
import type { EndedConversation } from "./ended-conversation.ts";
import { Endings } from "./endings.ts";
import { isEchoRequest, isIcmpError, readQuotedKey } from "./icmp.ts";
import { State, Time, Word } from "./layout.ts";
import {
  hidesSignatures,
  isKeyExchange,
  NO_SIGNATURE,
  refusesLogin,
  requestSignature,
  SIGNATURES,
  switchesProtocols,
} from "./payload-signatures.ts";

/** After this much silence, the same 5-tuple is a new conversation. */
export const IDLE = 300 * SECOND;
/** How many answered, recently active conversations an eviction passes over before it takes one anyway. */
const MOST_SPARED = 8;
const SPARED_WITHIN = 60 * SECOND;
const MOST_IN_FLIGHT = 1 << 22;
const SYN_ACK = TcpFlag.syn | TcpFlag.ack;

export interface ConversationOptions {
  readonly onEnded?: (conversation: EndedConversation) => void;
  readonly analysis?: AnalysisOptions;
  /** What goes to a multicast group, such as mDNS, then gives no messages. */
  readonly skipsMulticast?: boolean;
}

/** Follows two-way conversations in a fixed table, and counts what each does into the host windows. */
export class Conversations {
  opened = 0;
  /** Pushed out of the full table while both ends were still talking; if one goes on, it counts as new. */
  evicted = 0;
  readonly analysis?: Analysis;
  private readonly table: ConversationTable;
  private readonly index: FlowIndex;
  private readonly records: Int32Array;
  private readonly times: Float64Array;
  private readonly endings: Endings;
  private readonly quoted: FlowKey = new Packet();
  private readonly counts: Float32Array;
  private readonly skipsMulticast: boolean;
  private lastInserted = -1;
  /** Where the counts start of the conversation that an analyzer is reading; otherwise negative. */
  private analysed = -1;

  constructor(
    private readonly windows: HostWindows,
    private readonly capacity = tableSizes().conversations,
    { onEnded, analysis, skipsMulticast = false }: ConversationOptions = {},
  ) {
    const table = new ConversationTable(capacity);
    this.table = table;
    this.index = table.index;
    this.records = table.words;
    this.times = table.times;
    this.counts = windows.log.counts;
    this.skipsMulticast = skipsMulticast;
    const onMessage = (message: Message): void => {
      if (message.type === "login") this.countLogin(message);
      analysis?.onMessage(message);
    };
    this.analysis = analysis && new Analysis(table, { ...analysis, onMessage });
    this.endings = new Endings(table, onEnded, this.analysis);
  }

  addPacket(packet: Packet): void {
    this.windows.advanceTo(packet.time);
    if (!isWindowedProtocol(packet.protocol) || (isIcmpError(packet) && this.refuseQuoted(packet))) return;
    let slot = this.index.find(packet);
    const opens = slot < 0 || this.startsAfresh(slot, packet);
    if (slot < 0) slot = this.insert(packet);
    else if (opens) this.endings.drop(slot);
    if (opens) this.restart(slot, packet);
    else if (this.revealsClient(slot, packet)) this.flip(slot, packet);

    const { records } = this;
    const isReply = this.isReply(slot);
    const at = this.countsOf(slot, packet, isReply, packet);
    const state = slot * Word.count + Word.state;
    if (at >= 0) {
      if (opens) this.countOpening(at, packet);
      if (records[state] < State.mostUnrefused) records[state] += State.oneUnrefused;
      if (isReply) this.countReply(slot, at, packet);
      else this.countSent(slot, at, packet);
    } else if (this.skipsMulticast) return;
    if (packet.payloadLength > 0 && !(records[state] & State.opaque)) this.analyse(slot, at, packet, isReply);
  }

  /** Reports the conversations that are over by now. */
  advanceTo(time: number): void {
    this.analysis?.advanceTo(time);
    this.endings.advanceTo(time);
  }

  finish(): void {
    this.endings.finish();
    this.analysis?.finish();
  }

  private analyse(slot: number, at: number, packet: Packet, isReply: boolean): void {
    this.analysed = at;
    if (!this.analysis?.add(slot, packet, isReply)) this.records[slot * Word.count + Word.state] |= State.opaque;
    this.analysed = -1;
  }

  private countLogin({ outcome }: Login): void {
    if (this.analysed < 0 || outcome === "not-visible") return;
    this.counts[this.analysed + (outcome === "succeeded" ? Count.loginSuccesses : Count.loginFailures)]++;
  }

  private isReply(slot: number): boolean {
    return this.index.reversed !== ((this.records[slot * Word.count + Word.state] & State.flipped) !== 0);
  }

  private startsAfresh(slot: number, packet: Packet): boolean {
    if (Math.abs(packet.time - this.times[slot * Time.count + Time.last]) > IDLE) return true;
    const state = this.records[slot * Word.count + Word.state];
    if (isEchoRequest(packet) && this.isReply(slot)) {
      // All ICMP between two hosts is one conversation, so whoever pings takes it over from a side that is not.
      return (state & State.pinged) === 0 || this.records[slot * Word.count + Word.epoch] !== this.windows.epoch;
    }
    if ((packet.tcpFlags & SYN_ACK) !== TcpFlag.syn) return false;
    return (state & State.ended) !== 0 || (state & State.sawSyn) === 0;
  }

  /** A capture that begins in mid-connection may meet the server first; the client shows itself by asking for more. */
  private revealsClient(slot: number, packet: Packet): boolean {
    return (
      (this.records[slot * Word.count + Word.state] & (State.sawSyn | State.flipped)) === 0 &&
      packet.protocol === Protocol.tcp &&
      this.index.reversed &&
      packet.payloadLength > 0 &&
      packet.destinationPort < packet.sourcePort &&
      packet.sourcePort >= FIRST_UNPRIVILEGED_PORT
    );
  }

  /** `packet` is the client's first with payload. */
  private flip(slot: number, { ipLength, payloadLength }: Packet): void {
    const { records } = this;
    const record = slot * Word.count;
    records[record + Word.state] &= State.queued | State.reported | State.opaque;
    records[record + Word.state] |= State.used | State.flipped | State.answered;
    const sides = records.subarray(record + Word.sentPackets, record + Word.replyBytes + 1);
    sides.set([sides[2], sides[3], sides[0], sides[1]]);
    // Replies' headers are not summed, so the client's earlier ones are taken to be like this packet's.
    records[record + Word.sentIpBytes] =
      records[record + Word.sentBytes] + records[record + Word.sentPackets] * (ipLength - payloadLength);
    records[record + Word.epoch] = 0;
    this.times[slot * Time.count + Time.last] = Number.NaN;
  }

  private restart(slot: number, packet: Packet): void {
    this.opened++;
    this.table.clearAmounts(slot);
    this.records[slot * Word.count + Word.state] = State.used | (this.index.reversed ? State.flipped : 0);
    this.records[slot * Word.count + Word.epoch] = 0;
    this.records[slot * Word.count + Word.clientSequence] = packet.tcpSequence + 1;
    this.times[slot * Time.count + Time.start] = packet.time;
    this.times[slot * Time.count + Time.last] = Number.NaN;
  }

  /** Slots are reused in a ring, so the oldest unanswered conversation goes first. */
  private insert(packet: Packet): number {
    for (let spared = 0; ; spared++) {
      const slot = this.lastInserted + 1 < this.capacity ? this.lastInserted + 1 : 0;
      this.lastInserted = slot;
      const state = this.records[slot * Word.count + Word.state];
      if (state !== 0) {
        const active =
          (state & State.ended) === 0 && packet.time - this.times[slot * Time.count + Time.last] < SPARED_WITHIN;
        // A server answers forged SYNs too.
        const real = state & State.sawSyn ? state & State.established : state & State.answered;
        if (active && real && spared < MOST_SPARED) continue;
        if (active && real) this.evicted++;
        this.endings.drop(slot);
        this.index.remove(slot);
      }
      this.index.insert(slot, packet);
      return slot;
    }
  }

  /** Where the conversation's counts for this tick start, or a negative number if it is not watched. */
  private countsOf(slot: number, key: FlowKey, isReply: boolean, { time }: Packet): number {
    const { records, times, windows } = this;
    const record = slot * Word.count;
    if (records[record + Word.epoch] !== windows.epoch) {
      records[record + Word.row] = windows.beginActivity(
        key,
        isReply,
        time,
        times[slot * Time.count + Time.start],
        times[slot * Time.count + Time.last],
      );
      records[record + Word.epoch] = windows.epoch;
      if (records[record + Word.row] >= 0) this.endings.watch(slot, time);
    }
    times[slot * Time.count + Time.last] = time;
    const row = records[record + Word.row];
    if (row >= 0) windows.log.times[2 * row + 1] = time;
    return row * COUNTS;
  }

  /** Sets a state bit and, the first time, counts the event and returns true. */
  private mark(slot: number, bit: number, count: number): boolean {
    if (this.records[slot * Word.count + Word.state] & bit) return false;
    this.records[slot * Word.count + Word.state] |= bit;
    this.counts[count]++;
    return true;
  }

  /** Notes the first FIN, reset or refusal, and returns whether this is it. */
  private end(slot: number, { time }: Packet): boolean {
    if (this.records[slot * Word.count + Word.state] & State.ended) return false;
    this.records[slot * Word.count + Word.state] |= State.ended;
    this.endings.close(slot, time);
    return true;
  }

  /** A sender that ignores its refusal is counted as refused again in each tick. */
  private refuse(slot: number, at: number, packet: Packet): void {
    const state = slot * Word.count + Word.state;
    if (this.end(slot, packet)) this.records[state] |= State.refused;
    if (this.records[state] & State.refused) this.counts[at + Count.refused] = 1;
  }

  /** An ICMP error about a packet that was really sent is its conversation's refusal, not traffic of its own. */
  private refuseQuoted(packet: Packet): boolean {
    const slot = readQuotedKey(packet, this.quoted) ? this.index.find(this.quoted) : -1;
    if (slot < 0 || this.records[slot * Word.count + Word.state] < State.oneUnrefused) return false;
    this.records[slot * Word.count + Word.state] -= State.oneUnrefused;
    const isReply = this.isReply(slot);
    const at = this.countsOf(slot, this.quoted, isReply, packet);
    if (at >= 0 && isReply) this.refuse(slot, at, packet);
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
    this.records[slot * Word.count + Word.sentPackets]++;
    this.records[slot * Word.count + Word.sentBytes] += payloadLength;
    this.records[slot * Word.count + Word.sentIpBytes] += packet.ipLength;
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
      this.records[slot * Word.count + Word.state] |= State.pinged;
    }
  }

  private countSentSegment(slot: number, at: number, packet: Packet): void {
    const { counts, records } = this;
    const record = slot * Word.count;
    const flags = packet.tcpFlags;
    if (flags & TcpFlag.syn) {
      counts[at + Count.synPackets]++;
      if (!(flags & TcpFlag.ack)) records[record + Word.state] |= State.sawSyn;
    } else if (flags & TcpFlag.rst) {
      counts[at + Count.resetPackets]++;
      this.end(slot, packet);
    } else if (flags & TcpFlag.ack && records[record + Word.state] & State.sawSyn) {
      this.mark(slot, State.established, at + Count.established);
      const lead = (packet.tcpAcknowledgement - records[record + Word.serverSequence]) | 0;
      if (lead === 1 && records[record + Word.state] & State.sawSynAck) records[record + Word.state] |= State.proved;
      // Each packet must know the sequence too, or a forger could ride on a real client's connection.
      if (records[record + Word.state] & State.proved && Math.abs(lead) < MOST_IN_FLIGHT)
        counts[at + Count.provedPackets]++;
    }
    if (flags & TcpFlag.fin && this.end(slot, packet)) counts[at + Count.finished]++;
    if (packet.payloadLength === 0) return;

    const signature = requestSignature(packet);
    if (hidesSignatures(packet)) for (const count of SIGNATURES) counts[at + count] = Number.NaN;
    else if (signature !== NO_SIGNATURE) counts[at + signature]++;
    // A flood need not wait for answers, so each HTTP request is a turn of its own. So is a WebSocket's message.
    const isTurn = signature === Count.httpRequests || records[record + Word.state] & State.upgraded;
    records[record + Word.state] &= ~(State.responderSpokeLast | (isTurn ? State.initiatorSpokeLast : 0));
    if (this.mark(slot, State.initiatorSpokeLast, at + Count.requests)) this.countSize(at + Count.requestSizes, packet);
  }

  private countReply(slot: number, at: number, packet: Packet): void {
    const { counts, records } = this;
    const record = slot * Word.count;
    const flags = packet.tcpFlags;
    records[record + Word.replyPackets]++;
    records[record + Word.replyBytes] += packet.payloadLength;
    counts[at + Count.replyPackets]++;
    counts[at + Count.replyPayloadBytes] += packet.payloadLength;
    if (flags & TcpFlag.rst) {
      if (records[record + Word.state] & State.answered) this.end(slot, packet);
      else this.refuse(slot, at, packet);
      return;
    }
    this.mark(slot, State.answered, at + Count.answered);
    if ((flags & SYN_ACK) === SYN_ACK) records[record + Word.state] |= State.sawSynAck;
    records[record + Word.serverSequence] = packet.tcpSequence;
    if (flags & TcpFlag.fin && this.end(slot, packet)) counts[at + Count.finished]++;
    if (packet.payloadLength === 0 || packet.protocol !== Protocol.tcp) return;
    if (refusesLogin(packet)) counts[at + Count.loginRefusals]++;
    else if (switchesProtocols(packet)) records[record + Word.state] |= State.upgraded;
    records[record + Word.state] &= ~State.initiatorSpokeLast;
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
