import type { Match } from "../../incidents/match.ts";
import { Protocol, TcpFlag } from "../../input/packets/packet.ts";

const LIMITS = { excess: "over 100/second burst 200 packets", first: "1/hour burst 1 packets" };

const setOf = (ports: readonly number[]): string => (ports.length > 1 ? `{ ${ports.join(", ")} }` : `${ports[0]}`);

/** A rule for an input or forward chain. `name` tells its meter from those of other rules. */
export function nftablesFilter(match: Match, name: string): string {
  const { destination, sourcePorts, destinationPorts, exceptDestinationPorts, tcpFlags, perSource } = match;
  const ip = destination.includes(":") ? "ip6" : "ip";
  const protocol = Protocol[match.protocol] ?? match.protocol;
  const flags = tcpFlags === (TcpFlag.syn | TcpFlag.ack) ? "(syn|ack)" : TcpFlag[tcpFlags ?? 0];
  return [
    `${ip} daddr ${destination}`,
    !sourcePorts && !destinationPorts && `meta l4proto ${protocol}`,
    sourcePorts && `${protocol} sport ${setOf(sourcePorts)}`,
    destinationPorts && `${protocol} dport ${setOf(destinationPorts)}`,
    flags && `tcp flags & (syn|ack) == ${flags}`,
    exceptDestinationPorts && `${protocol} dport != ${setOf(exceptDestinationPorts)}`,
    match.unsolicited && "ct state new,invalid",
    // A source that does not fit in the meter passes.
    perSource && `meter ${name} size 500000 { ${ip} saddr timeout 10s limit rate ${LIMITS[perSource]} }`,
    "drop",
  ]
    .filter(Boolean)
    .join(" ");
}

/** The kernel joins fragments before the other rule sees them, but a flood of them can fill the memory that it has for that. */
export function nftablesFragmentFilter({ destination, protocol }: Match): string {
  const name = Protocol[protocol] ?? protocol;
  return destination.includes(":")
    ? `ip6 daddr ${destination} frag nexthdr ${name} frag frag-off != 0 drop`
    : `ip daddr ${destination} ip protocol ${name} ip frag-off & 0x1fff != 0 drop`;
}
