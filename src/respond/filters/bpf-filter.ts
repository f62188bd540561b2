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
export function bpfFilter({ destination, protocol, sourcePorts, destinationPorts, tcpFlags }: Match): string {
  const name = NAMES[protocol] ?? `proto ${protocol}`;
  // libpcap's tcp[] reads IPv4 only; 53 is the flags byte after a bare IPv6 header.
  const flagsByte = destination.includes(":") ? "ip6[53]" : "tcp[13]";
  return [
    `dst ${destination.includes("/") ? "net" : "host"} ${destination}`,
    !sourcePorts && !destinationPorts && name,
    sourcePorts && `${name} src port ${anyOf(sourcePorts)}`,
    destinationPorts && `${name} dst port ${anyOf(destinationPorts)}`,
    tcpFlags && `${flagsByte} & 18 == ${tcpFlags}`,
  ]
    .filter(Boolean)
    .join(" and ");
}
