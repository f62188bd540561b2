import { formatAddress, isIpv4, Network } from "../../core/address.ts";
import type { FirewallEntry, FirewallState } from "./firewall.ts";
import { PROTOCOL_NUMBERS } from "./service.ts";

const USUAL_RANGES = ["0.0.0.0", "2000::/64"].map(Network.parse);
export const FAMILIES = [
  { version: 4, header: "ip", type: "ipv4_addr" },
  { version: 6, header: "ip6", type: "ipv6_addr" },
];

/** All that decides which set a block is in. */
export type Shape = Omit<FirewallEntry, "expires">;

export const familyOf = ({ words }: Network): (typeof FAMILIES)[number] => FAMILIES[isIpv4(words) ? 0 : 1];
const lengthOf = ({ words, prefixBits }: Network): number => (isIpv4(words) ? prefixBits - 96 : prefixBits);

/** Whether the block holds only at this host's own addresses. */
export const isLocal = ({ service, target }: Shape): boolean => service?.target !== undefined && !target;

/**
 * Each prefix length has a hash set of its own. Unlike one interval set, these take overlapping ranges, and a change
 * costs the same however many blocks there are.
 */
export function setNameOf(shape: Shape): string {
  const { network, service, target } = shape;
  const place = target ? `_at${lengthOf(target)}` : isLocal(shape) ? "_here" : "";
  return `${service ? "service" : "blocked"}${familyOf(network).version}_${lengthOf(network)}${place}`;
}

/** The sets that `state` needs, each with one block of its shape. */
export function setsOf(state: FirewallState): Map<string, Shape> {
  const sets = new Map<string, Shape>(USUAL_RANGES.map((network) => [setNameOf({ network }), { network }]));
  for (const entry of state.blocked.values()) sets.set(setNameOf(entry), entry);
  return sets;
}

export function typeOf({ network, service, target }: Shape): string {
  const { type } = familyOf(network);
  return [type, ...(service ? ["inet_proto", "inet_service"] : []), ...(target ? [type] : [])].join(" . ");
}

/** Elements hold only text made from numbers, so nothing read from traffic or the store can reach nft. */
export function elementOf({ network, service, target }: Shape): string {
  const port = service ? ` . ${PROTOCOL_NUMBERS[service.protocol]} . ${service.port}` : "";
  return `${formatAddress(network.words)}${port}${target ? ` . ${formatAddress(target.words)}` : ""}`;
}

/** A packet's source or destination, cut to the length of `range`. */
export function maskedField(field: "saddr" | "daddr", range: Network): string {
  const { words, prefixBits } = range;
  const whole = `${familyOf(range).header} ${field}`;
  if (prefixBits === 128) return whole;
  const mask = new Network(Int32Array.of(-1, -1, -1, -1), prefixBits).words;
  return `${whole} & ${formatAddress(isIpv4(words) ? Int32Array.of(...words.subarray(0, 3), mask[3]) : mask)}`;
}

/** The part of a packet that is looked up in the set. */
export function keyExpressionOf({ network, service, target }: Shape): string {
  const port = service ? ["meta l4proto", "th dport"] : [];
  return [maskedField("saddr", network), ...port, ...(target ? [maskedField("daddr", target)] : [])].join(" . ");
}
