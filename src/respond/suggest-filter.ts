import { Protocol } from "../capture/packet.ts";
import type { Incident } from "../detect/incident.ts";
import type { SuggestedFilter } from "./report.ts";

/** Dropping every match would finish the attacker's job, so each rule leaves ordinary use a way through. */
const UNSOLICITED = "ct state new,invalid drop";
const EXCESS = "limit rate over 100/second burst 200 packets drop";

const FORGEABLE_KINDS = new Map<string, { verdict: string; flags?: { nftables: string; value: number } }>([
  ["syn-flood", { verdict: EXCESS, flags: { nftables: "syn", value: 0x02 } }],
  ["ack-flood", { verdict: UNSOLICITED, flags: { nftables: "ack", value: 0x10 } }],
  ["udp-flood", { verdict: EXCESS }],
  ["icmp-flood", { verdict: EXCESS }],
  ["reflection", { verdict: UNSOLICITED }],
]);
const PROTOCOLS: Record<number, SuggestedFilter> = {
  [Protocol.tcp]: { nftables: "tcp", bpf: "tcp" },
  [Protocol.udp]: { nftables: "udp", bpf: "udp" },
  [Protocol.icmp]: { nftables: "icmp", bpf: "icmp" },
  [Protocol.icmpv6]: { nftables: "icmpv6", bpf: "icmp6" },
};

/** A match on target, protocol and port for the kinds of attack whose source addresses cannot be trusted. */
export function suggestFilter(incident: Incident): SuggestedFilter | undefined {
  const { kind, target, protocol } = incident;
  const advice = FORGEABLE_KINDS.get(kind);
  if (!advice) return undefined;
  const ipv6 = target.includes(":");
  const name = PROTOCOLS[protocol] ?? { nftables: `${protocol}`, bpf: `proto ${protocol}` };
  const nftables = [`${ipv6 ? "ip6" : "ip"} daddr ${target}`];
  const bpf = [`dst ${target.includes("/") ? "net" : "host"} ${target}`];

  // Reflected traffic is known by the service that it comes from, a flood by the one that it goes to.
  const bySource = incident.sourcePort !== undefined && (kind === "reflection" || incident.targetPort === undefined);
  const port = bySource ? incident.sourcePort : incident.targetPort;
  if (port !== undefined && (protocol === Protocol.tcp || protocol === Protocol.udp)) {
    nftables.push(`${name.nftables} ${bySource ? "sport" : "dport"} ${port}`);
    bpf.push(`${name.bpf} ${bySource ? "src" : "dst"} port ${port}`);
  } else {
    nftables.push(`meta l4proto ${name.nftables}`);
    bpf.push(name.bpf);
  }
  if (advice.flags && protocol === Protocol.tcp) {
    nftables.push(`tcp flags & (syn|ack) == ${advice.flags.nftables}`);
    // libpcap's tcp[] reads IPv4 only; 53 is the flags byte after a bare IPv6 header.
    bpf.push(`${ipv6 ? "ip6[53]" : "tcp[13]"} & 18 == ${advice.flags.value}`);
  }
  return { nftables: [...nftables, advice.verdict].join(" "), bpf: bpf.join(" and ") };
}
