import { type FlowRecord, type RecordSide, UNKNOWN, usualHeaderBytes } from "../records/flow-record.ts";
import type { RunningTotals } from "./running-totals.ts";
import { Field, isGiven } from "./template.ts";

const FirewallEvent = { deleted: 2, denied: 3, update: 5 } as const;

const orElse = (value: number, fallback: number): number => (isGiven(value) ? value : fallback);

/** Exporters that do not track flags send 0. */
const flagsIn = (value: number): number => value & 255 || UNKNOWN;

/** The ASA and other firewalls count payload, for the initiator and the responder. */
function setByRole({ forward, backward }: FlowRecord, values: Float64Array): void {
  const packets = orElse(values[Field.initiatorPackets], values[Field.packets]);
  forward.set(packets, Number.NaN, forward.tcpFlags, values[Field.initiatorPayload]);
  backward.set(values[Field.responderPackets], Number.NaN, backward.tcpFlags, values[Field.responderPayload]);
}

/** `first` is `Field.bytes` or `Field.totalBytes`. */
function setBothWays({ forward, backward }: FlowRecord, values: Float64Array, first: Field): void {
  forward.set(values[first + Field.packets], values[first], forward.tcpFlags);
  backward.set(values[first + Field.reversePackets], values[first + Field.reverseBytes], backward.tcpFlags);
}

function setDeltas(record: FlowRecord, values: Float64Array, postIsReverse: boolean): void {
  const { forward, backward } = record;
  setBothWays(record, values, Field.bytes);
  if (postIsReverse) backward.set(values[Field.postPackets], values[Field.postBytes], UNKNOWN);
  if (!isGiven(forward.packets)) forward.packets = orElse(values[Field.postPackets], values[Field.initiatorPackets]);
  if (!isGiven(forward.bytes))
    forward.bytes = orElse(values[Field.postBytes], orElse(values[Field.frameBytes], values[Field.initiatorPayload]));
}

const isCounted = ({ packets, bytes, payloadBytes }: RecordSide): boolean =>
  isGiven(packets) || isGiven(bytes) || isGiven(payloadBytes);

/** Firewalls may count only bytes, so a side that sent any, or that `must` have sent, counts as one packet. */
function completeSide(record: FlowRecord, side: RecordSide, must: boolean): void {
  const { packets, payloadBytes } = side;
  if (!isGiven(side.bytes)) side.bytes = payloadBytes + (packets * usualHeaderBytes(record) || 0);
  if (!isGiven(packets)) {
    side.packets = Number(must || side.bytes > 0);
    record.estimated ||= side.packets > 0;
  }
  if (side.packets === 0) side.setSilent();
}

/**
 * Fills in what each side sent since the flow's last record. False for an event that tells of no traffic. A flow that
 * a firewall denied does: it is one packet, and all that a scan of closed ports leaves.
 */
export function fillCounts(
  record: FlowRecord,
  values: Float64Array,
  postIsReverse: boolean,
  totals: RunningTotals,
): boolean {
  const { forward, backward } = record;
  const event = values[Field.firewallEvent];
  const ends = event === FirewallEvent.deleted;
  // Huawei has its own use for field 232, and sends it without 231.
  const byRole = isGiven(values[Field.initiatorPayload] + values[Field.responderPayload]);
  const hasDeltas = isGiven(values[Field.bytes]) || isGiven(values[Field.packets]);
  const hasTotals = isGiven(values[Field.totalBytes]) || isGiven(values[Field.totalPackets]);
  // A firewall's events may each be the first that Weir hears of their flow, so their totals say more.
  const byTotals = !byRole && hasTotals && (isGiven(event) || !hasDeltas);
  forward.tcpFlags = flagsIn(values[Field.tcpFlags]);
  backward.tcpFlags = flagsIn(values[Field.reverseTcpFlags]);
  if (byRole) setByRole(record, values);
  else if (byTotals) setBothWays(record, values, Field.totalBytes);
  else setDeltas(record, values, postIsReverse);
  const isEvent = isGiven(event) || isGiven(values[Field.natEvent]);
  const denied = event === FirewallEvent.denied;
  if (isEvent && !denied && !isCounted(forward)) return false;
  record.oneWay = !isCounted(backward);
  // The ASA's updates count since the one before, and its teardown counts the whole flow again.
  const repeats = !denied && (byTotals || (byRole && (ends || event === FirewallEvent.update)));
  const flow = orElse(values[Field.flowId], orElse(values[Field.firstUptime], record.start / 1000));
  const continues = repeats && totals.reduce(record, flow, byTotals || ends, ends);
  record.estimated = false;
  completeSide(record, forward, !continues);
  completeSide(record, backward, false);
  return true;
}
