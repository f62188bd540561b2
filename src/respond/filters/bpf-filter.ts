import type { Match } from "../../incidents/match.ts";
import { Protocol } from "../../input/packets/packet.ts";

const NAMES: Record<number, string> = {
  [Protocol.tcp]: "tcp",
  [Protocol.udp]: "udp",
  [Protocol.icmp]: "icmp",
  [Protocol.icmpv6]: "icmp6",
};

const anyOf = (ports: readonly number[]): string => (ports.length > 1 ? `(${ports.join(" or ")})` : `${ports[0]}`);

/** Selects the traffic in tcpdump. */
export function bpfFilter(match: Match): string {
  const { destination, protocol, sourcePorts, destinationPorts, tcpFlags } = match;
  const name = NAMES[protocol] ?? `proto ${protocol}`;
  // libpcap's tcp[] reads IPv4 only; 53 is the flags byte after a bare IPv6 header.
  const flagsByte = destination.includes(":") ? "ip6[53]" : "tcp[13]";
  const whole = [
    !sourcePorts && !destinationPorts && name,
    sourcePorts && `${name} src port ${anyOf(sourcePorts)}`,
    destinationPorts && `${name} dst port ${anyOf(destinationPorts)}`,
    tcpFlags && `${flagsByte} & 18 == ${tcpFlags}`,
  ]
    .filter(Boolean)
    .join(" and ");
  // libpcap looks no further than IPv6's fragment header, even in a first fragment.
  const fragments = destination.includes(":")
    ? `ip6[6] == 44 and ip6[40] == ${protocol}`
    : `${name} and ip[6:2] & 0x1fff != 0`;
  const selected = match.fragments ? `((${whole}) or (${fragments}))` : whole;
  return `dst ${destination.includes("/") ? "net" : "host"} ${destination} and ${selected}`;
}
