import type { Incident } from "../../incidents/incident.ts";
import type { Match } from "../../incidents/match.ts";
import { Protocol, TcpFlag } from "../../input/packets/packet.ts";
import { REFLECTORS } from "../../traffic/services.ts";

const TCP_FLAGS = new Map([
  ["syn-flood", TcpFlag.syn],
  ["ack-flood", TcpFlag.ack],
  ["reflection", TcpFlag.syn | TcpFlag.ack],
]);
/** Their real clients send from the service's own port, just as its reflectors do. */
const SYMMETRIC_PORTS = [123, 137, 500, 520, 1194, 4500, 5353];
/** With fewer packets from each source than this, a flood's addresses are made up packet by packet. */
const REPEATING_PACKETS = 2;

/** Reflected traffic is known by the service that it comes from, a flood by the one that it goes to. */
function ports({ kind, protocol, sourcePort, targetPort }: Incident): Partial<Match> {
  if (protocol !== Protocol.tcp && protocol !== Protocol.udp) return {};
  if (kind !== "reflection" && targetPort !== undefined) return { destinationPorts: [targetPort] };
  if (sourcePort !== undefined) return { sourcePorts: [sourcePort] };
  return kind === "reflection" && protocol === Protocol.udp ? { sourcePorts: [...REFLECTORS.keys()] } : {};
}

/** Dropping every match would finish the attacker's job, so these tell the attack from ordinary use. */
function conditions({ kind, protocol, sourcePort, targetPort, packets, sourceCount }: Incident): Partial<Match> {
  const perSource = packets >= REPEATING_PACKETS * sourceCount ? "excess" : "first";
  if (kind === "syn-flood") return { perSource };
  if (protocol === Protocol.tcp && TCP_FLAGS.has(kind)) return { unsolicited: true };
  if (kind !== "reflection" || protocol !== Protocol.udp) return { unsolicited: true, perSource };
  const shared = SYMMETRIC_PORTS.filter((port) => port === (sourcePort ?? port));
  if (shared.length === 0) return { unsolicited: true };
  if (targetPort !== undefined && shared.includes(targetPort)) return { unsolicited: true, perSource };
  return { exceptDestinationPorts: shared, unsolicited: true };
}

/** Flow records do not count fragments, and most reflected answers are large enough to need them. */
function hasFragments({ kind, protocol, evidence }: Incident): boolean {
  const share = evidence?.features.fragment_share;
  return share === undefined ? evidence !== undefined && kind === "reflection" && protocol === Protocol.udp : share > 0;
}

export function floodMatch(incident: Incident): Match {
  const { kind, target, protocol } = incident;
  const tcpFlags = protocol === Protocol.tcp ? TCP_FLAGS.get(kind) : undefined;
  return {
    destination: target,
    protocol,
    tcpFlags,
    fragments: hasFragments(incident),
    ...ports(incident),
    ...conditions(incident),
  };
}
