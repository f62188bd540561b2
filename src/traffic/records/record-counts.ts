import { Protocol, TcpFlag } from "../../input/packets/packet.ts";
import { type FlowRecord, type RecordSide, UNKNOWN, usualHeaderBytes } from "../../input/records/flow-record.ts";
import type { EndedConversation } from "../conversations/ended-conversation.ts";
import { isEchoRequest, isIcmpError } from "../conversations/icmp.ts";
import { Count } from "../windows/activity.ts";
import { hasFlag } from "./initiator.ts";
import type { HeldRecord } from "./record-table.ts";

const { syn, ack, psh, fin, rst } = TcpFlag;
const TIMESTAMP_BYTES = 12;

/** Only packets show these. */
const UNSEEN = Int32Array.of(
  ...[Count.payloadPackets, Count.payloadSquares, Count.fragments, Count.requests, Count.responses],
  ...[
    Count.httpRequests,
    Count.tlsHandshakes,
    Count.loginMessages,
    Count.loginRefusals,
    Count.loginSuccesses,
    Count.loginFailures,
  ],
  ...[Count.requestSizes, Count.responseSizes].flatMap((first) => [first, first + 1, first + 2]),
);
/** How conversations open and end cannot be told from a sample of their packets, nor for TCP without its flags. */
const BY_FLAGS = [Count.openedBySyn, Count.openedBySynAck, Count.established, Count.refused, Count.finished];
const BY_EVERY_PACKET = [...BY_FLAGS, Count.opened, Count.answered];

/** Where the source counts only whole packets, what is left after the usual headers. */
function payloadOf(record: FlowRecord, { packets, bytes, payloadBytes, tcpFlags }: RecordSide): number {
  if (!Number.isNaN(payloadBytes)) return payloadBytes;
  const isTcp = record.protocol === Protocol.tcp;
  // The longer options of a SYN are not payload.
  if (isTcp && hasFlag(tcpFlags, syn) && !(tcpFlags & psh) && bytes < 100 * packets) return 0;
  return Math.max(0, bytes - usualHeaderBytes(record) * packets);
}

/** A side that pushed has sent data. If the usual headers leave none, its segments have no timestamps, like Windows'. */
function lacksTimestamps(record: FlowRecord, { packets, bytes, tcpFlags }: RecordSide): boolean {
  return hasFlag(tcpFlags, psh) && bytes <= usualHeaderBytes(record) * packets;
}

/** The payload of one side of a conversation. Timestamps are sent by both sides or by neither. */
function dataOf(record: FlowRecord, side: RecordSide): number {
  const isEstimate = Number.isNaN(side.payloadBytes) && hasFlag(side.tcpFlags, psh);
  return isEstimate && (lacksTimestamps(record, record.forward) || lacksTimestamps(record, record.backward))
    ? Math.max(0, side.bytes - (usualHeaderBytes(record) - TIMESTAMP_BYTES) * side.packets)
    : payloadOf(record, side);
}

/** Whether all that the initiator sent was a server's half of a handshake, as in a reflection. */
function isSynAck({ forward, backward }: FlowRecord): boolean {
  return (forward.tcpFlags & (syn | ack | psh | fin | rst)) === (syn | ack) && !hasFlag(backward.tcpFlags, syn);
}

function isRefused({ backward }: FlowRecord): boolean {
  return backward.tcpFlags !== UNKNOWN && (backward.tcpFlags & (rst | syn | psh | fin)) === rst;
}

/** Flags are merged over a record, so a flag among others is taken to have been sent once. */
function packetsWith(flag: number, record: FlowRecord): number {
  const { tcpFlags, packets } = record.forward;
  if (tcpFlags === UNKNOWN) return Number.NaN;
  if (!(tcpFlags & flag)) return 0;
  const alone = flag === syn ? !(tcpFlags & ack) || isSynAck(record) : (tcpFlags & (syn | psh | fin)) === 0;
  return alone ? packets : 1;
}

/** Writes `share` of the record's amounts into the activity row at `at`, and marks what no record can tell. */
export function countAmounts(counts: Float32Array, at: number, record: FlowRecord, share: number): void {
  const { forward, backward, protocol } = record;
  const scale = share * record.sampling;
  const packets = forward.packets * scale;
  for (let count = 0; count < UNSEEN.length; count++) counts[at + UNSEEN[count]] = Number.NaN;
  counts[at + Count.samples] = forward.packets * share;
  counts[at + Count.packets] = packets;
  counts[at + Count.bytes] = forward.bytes * scale;
  counts[at + Count.payloadBytes] = payloadOf(record, forward) * scale;
  counts[at + Count.replyPackets] = backward.packets * scale;
  counts[at + Count.replyPayloadBytes] = payloadOf(record, backward) * scale;
  if (protocol === Protocol.tcp) {
    counts[at + Count.synPackets] = packetsWith(syn, record) * scale;
    counts[at + Count.resetPackets] = packetsWith(rst, record) * scale;
  } else if (protocol !== Protocol.udp) {
    const known = record.icmpType === UNKNOWN ? Number.NaN : packets;
    counts[at + Count.echoRequests] = known * Number(isEchoRequest(record));
    counts[at + Count.icmpErrors] = known * Number(isIcmpError(record));
  }
}

/** Writes how the conversation opened, if `opens`, and whether it finished, if `ends`. No record proves a handshake. */
export function countEvents(counts: Float32Array, at: number, record: FlowRecord, opens: boolean, ends: boolean): void {
  const { forward, backward } = record;
  if (record.sampling > 1) {
    for (const count of BY_EVERY_PACKET) counts[at + count] = Number.NaN;
    return;
  }
  const refused = isRefused(record);
  if (opens) {
    counts[at + Count.opened] = 1;
    counts[at + Count.answered] = Number(backward.packets > 0 && !refused);
  }
  if (forward.tcpFlags === UNKNOWN) {
    for (const count of BY_FLAGS) counts[at + count] = Number.NaN;
    return;
  }
  if (ends) counts[at + Count.finished] = Number(hasFlag(forward.tcpFlags, fin) || hasFlag(backward.tcpFlags, fin));
  // UDP and ICMP are refused by an ICMP error, and no record says what an error was about.
  counts[at + Count.refused] = record.protocol === Protocol.tcp ? Number(opens && refused) : Number.NaN;
  if (!opens || !(forward.tcpFlags & syn)) return;
  if (isSynAck(record)) counts[at + Count.openedBySynAck] = 1;
  else {
    counts[at + Count.openedBySyn] = 1;
    counts[at + Count.established] = Number((forward.tcpFlags & ack) !== 0);
  }
}

/** Fills in a whole record as a conversation, or as a stretch of one. */
export function describeRecord(record: HeldRecord, into: EndedConversation): void {
  const { forward, backward, protocol } = record;
  const isTcp = protocol === Protocol.tcp;
  const flagless = forward.tcpFlags === UNKNOWN;
  for (let word = 0; word < into.addresses.length; word++) into.addresses[word] = record.addresses[word];
  into.protocol = protocol;
  into.sourcePort = record.sourcePort;
  into.destinationPort = record.destinationPort;
  into.start = record.began;
  into.end = record.end;
  into.opens = record.opens && (!isTcp || flagless || (hasFlag(forward.tcpFlags, syn) && !isSynAck(record)));
  into.sentPackets = forward.packets;
  into.replyPackets = backward.packets;
  into.sentBytes = dataOf(record, forward);
  into.sentIpBytes = forward.bytes;
  into.replyBytes = dataOf(record, backward);
  into.refused = isTcp && isRefused(record);
  into.answered = backward.packets > 0 && !into.refused;
  into.established = isTcp && into.answered && (flagless ? forward.packets > 2 : hasFlag(forward.tcpFlags, ack));
  into.closed = hasFlag(forward.tcpFlags, fin | rst) || hasFlag(backward.tcpFlags, fin | rst);
  into.fromRecords = true;
}
