import { Protocol, TcpFlag } from "../../input/packets/packet.ts";
import { type FlowRecord, UNKNOWN } from "../../input/records/flow-record.ts";
import { isEchoRequest } from "../conversations/icmp.ts";

const { syn, ack } = TcpFlag;

export function hasFlag(flags: number, flag: number): boolean {
  return flags !== UNKNOWN && (flags & flag) !== 0;
}

/** A bare SYN is surest. A SYN among other flags still beats none, unless sampling may have missed the other. */
function opening(flags: number, sampled: boolean): number {
  if (!hasFlag(flags, syn)) return 0;
  return flags & ack ? Number(!sampled) : 2;
}

/** Whether the source of `record` began the conversation, given the other direction's flags and start. */
export function beganConversation(record: FlowRecord, otherFlags: number, otherStart: number): boolean {
  const { protocol, forward, start, sampling } = record;
  if (record.icmpType !== UNKNOWN) return isEchoRequest(record);
  const own = opening(forward.tcpFlags, sampling > 1);
  const other = opening(otherFlags, sampling > 1);
  if (own !== other) return own > other;
  const joinedMidway = protocol === Protocol.tcp && own === 0 && otherFlags !== UNKNOWN;
  if (sampling === 1 && !joinedMidway && start !== otherStart) return start < otherStart;
  // Many exporters give both directions one start, or count whole seconds. Servers have the lower ports.
  return record.sourcePort > record.destinationPort;
}
