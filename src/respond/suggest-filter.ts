import { familyOf } from "../detectors/windows/kinds.ts";
import type { Incident } from "../incidents/incident.ts";
import { Protocol } from "../input/packets/packet.ts";
import { REFLECTORS } from "../traffic/services.ts";
import type { SuggestedFilter } from "./report.ts";

const PROTOCOLS: Record<number, SuggestedFilter> = {
  [Protocol.tcp]: { nftables: "tcp", bpf: "tcp" },
  [Protocol.udp]: { nftables: "udp", bpf: "udp" },
  [Protocol.icmp]: { nftables: "icmp", bpf: "icmp" },
  [Protocol.icmpv6]: { nftables: "icmpv6", bpf: "icmp6" },
};
const TCP_FLAGS: Record<string, { names: string; value: number } | undefined> = {
  "syn-flood": { names: "syn", value: 0x02 },
  "ack-flood": { names: "ack", value: 0x10 },
  reflection: { names: "(syn|ack)", value: 0x12 },
};
/** Their real clients send from the service's own port, just as its reflectors do. */
const SYMMETRIC_PORTS = [123, 137, 500, 520, 1194, 4500, 5353];
/** Leaves out replies to the host's own requests, answered conversations, ICMP errors and neighbour discovery. */
const UNSOLICITED = "ct state new,invalid";
/** With fewer packets from each source than this, a flood's addresses are made up packet by packet. */
const REPEATING_PACKETS = 2;

const isIpv6 = ({ target }: Incident): boolean => target.includes(":");

function matchTarget(incident: Incident): SuggestedFilter {
  const { target } = incident;
  return {
    nftables: `${isIpv6(incident) ? "ip6" : "ip"} daddr ${target}`,
    bpf: `dst ${target.includes("/") ? "net" : "host"} ${target}`,
  };
}

/** Reflected traffic is known by the service that it comes from, a flood by the one that it goes to. */
function matchService({ kind, protocol, sourcePort, targetPort }: Incident): SuggestedFilter {
  const name = PROTOCOLS[protocol] ?? { nftables: `${protocol}`, bpf: `proto ${protocol}` };
  const bySource = kind === "reflection" || targetPort === undefined;
  const port = bySource ? sourcePort : targetPort;
  if (port !== undefined && (protocol === Protocol.tcp || protocol === Protocol.udp)) {
    return {
      nftables: `${name.nftables} ${bySource ? "sport" : "dport"} ${port}`,
      bpf: `${name.bpf} ${bySource ? "src" : "dst"} port ${port}`,
    };
  }
  if (kind !== "reflection" || protocol !== Protocol.udp) {
    return { nftables: `meta l4proto ${name.nftables}`, bpf: name.bpf };
  }
  const ports = [...REFLECTORS.keys()];
  return { nftables: `udp sport { ${ports.join(", ")} }`, bpf: `udp src port (${ports.join(" or ")})` };
}

function matchFlags(incident: Incident): SuggestedFilter[] {
  const flags = TCP_FLAGS[incident.kind];
  if (!flags || incident.protocol !== Protocol.tcp) return [];
  // libpcap's tcp[] reads IPv4 only; 53 is the flags byte after a bare IPv6 header.
  const byte = isIpv6(incident) ? "ip6[53]" : "tcp[13]";
  return [{ nftables: `tcp flags & (syn|ack) == ${flags.names}`, bpf: `${byte} & 18 == ${flags.value}` }];
}

/**
 * Treats each source apart. One limit for all would drop nearly every real client along with the flood. A source
 * that does not fit in the meter passes.
 */
function meterSources(incident: Incident): string {
  const repeating = incident.packets >= REPEATING_PACKETS * incident.sourceCount;
  // The second matches only a source's first packet: a real client sends it again, and a made-up one does not.
  const limit = repeating ? "over 100/second burst 200 packets" : "1/hour burst 1 packets";
  const name = `weir_${incident.id.replace(/\W/g, "").slice(0, 8)}`;
  return `meter ${name} size 500000 { ${isIpv6(incident) ? "ip6" : "ip"} saddr timeout 10s limit rate ${limit} }`;
}

/** Dropping every match would finish the attacker's job, so these tell the attack from ordinary use. */
function conditions(incident: Incident): string[] {
  const { kind, protocol, sourcePort, targetPort } = incident;
  if (kind === "syn-flood") return [meterSources(incident)];
  if (protocol === Protocol.tcp && kind in TCP_FLAGS) return [UNSOLICITED];
  if (kind !== "reflection" || protocol !== Protocol.udp) return [UNSOLICITED, meterSources(incident)];
  const shared = SYMMETRIC_PORTS.filter((port) => port === (sourcePort ?? port));
  if (shared.length === 0) return [UNSOLICITED];
  if (targetPort !== undefined && shared.includes(targetPort)) return [UNSOLICITED, meterSources(incident)];
  return [`udp dport != ${shared.length > 1 ? `{ ${shared.join(", ")} }` : shared[0]}`, UNSOLICITED];
}

/** A match on target, protocol and port for the kinds of attack whose source addresses cannot be trusted. */
export function suggestFilter(incident: Incident): SuggestedFilter | undefined {
  if (familyOf(incident.kind) !== "flood") return undefined;
  const matches = [matchTarget(incident), matchService(incident), ...matchFlags(incident)];
  return {
    nftables: [...matches.map(({ nftables }) => nftables), ...conditions(incident), "drop"].join(" "),
    bpf: matches.map(({ bpf }) => bpf).join(" and "),
  };
}
