import { Protocol } from "../../input/packets/packet.ts";

function pairs(...list: [number, number][]): Map<number, number> {
  return new Map(list.flatMap(([request, reply]) => [[request, reply] as const, [reply, request] as const]));
}

const ICMP = pairs([8, 0], [13, 14], [15, 16], [10, 9], [17, 18]);
const ICMPV6 = pairs([128, 129], [130, 131], [133, 134], [135, 136], [139, 140], [144, 145]);

export function isIcmp(protocol: number): boolean {
  return protocol === Protocol.icmp || protocol === Protocol.icmpv6;
}

/** The type that answers or is answered by this one; undefined for a one-way message. */
export function counterpartType(protocol: number, type: number): number | undefined {
  return (protocol === Protocol.icmp ? ICMP : ICMPV6).get(type);
}
