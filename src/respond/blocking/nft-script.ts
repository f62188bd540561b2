import { formatAddress, isIpv4, Network } from "../../core/address.ts";
import type { FirewallEntry, FirewallState } from "./firewall.ts";

/** Ahead of connection tracking and address translation, so forwarded and container traffic is dropped too. */
const HOOK = "type filter hook prerouting priority -300; policy accept;";
const USUAL_RANGES = ["0.0.0.0", "2000::/64"].map(Network.parse);
const FAMILIES = [
  { spared: "spared4", match: "ip saddr", type: "ipv4_addr" },
  { spared: "spared6", match: "ip6 saddr", type: "ipv6_addr" },
];

const familyOf = (network: Network): (typeof FAMILIES)[number] => FAMILIES[isIpv4(network.words) ? 0 : 1];

/**
 * Each prefix length has a hash set of its own. Unlike one interval set, these take overlapping ranges, and a change
 * costs the same however many blocks there are.
 */
export function setNameOf({ words, prefixBits }: Network): string {
  return isIpv4(words) ? `blocked4_${prefixBits - 96}` : `blocked6_${prefixBits}`;
}

/** The sets that `state` needs, each with one range of its shape. */
export function setsOf(state: FirewallState): Map<string, Network> {
  const sets = new Map(USUAL_RANGES.map((network) => [setNameOf(network), network]));
  for (const { network } of state.blocked.values()) sets.set(setNameOf(network), network);
  return sets;
}

export const SPARED_SETS = FAMILIES.map(({ spared }) => spared);

function maskOf({ words, prefixBits }: Network): string {
  const mask = new Network(Int32Array.of(-1, -1, -1, -1), prefixBits).words;
  return formatAddress(isIpv4(words) ? Int32Array.of(...words.subarray(0, 3), mask[3]) : mask);
}

function timeoutOf({ expires }: FirewallEntry, now: number): string {
  // Zero would mean for ever, and nft refuses large counts of a small unit.
  const left = Math.max(1, Math.ceil(expires - now));
  return `${Math.floor(left / 86_400_000)}d${Math.floor(left / 1000) % 86_400}s${left % 1000}ms`;
}

/** Scripts hold only text made from numbers, so nothing read from traffic or the store can reach nft. */
function elementCommands(verb: "add" | "delete", table: string, entries: Iterable<FirewallEntry>): string[] {
  const now = Date.now();
  const bySet = new Map<string, string[]>();
  for (const entry of entries) {
    const set = setNameOf(entry.network);
    const elements = bySet.get(set) ?? [];
    elements.push(formatAddress(entry.network.words) + (verb === "add" ? ` timeout ${timeoutOf(entry, now)}` : ""));
    bySet.set(set, elements);
  }
  return [...bySet].map(([set, elements]) => `${verb} element inet ${table} ${set} { ${elements.join(", ")} }`);
}

/** Replaces the whole table, whether or not it exists. */
export function rebuildScript(table: string, state: FirewallState): string[] {
  const at = `inet ${table}`;
  const spare = FAMILIES.flatMap((family) => {
    const ranges = state.spared.filter((network) => familyOf(network) === family);
    return [
      `add set ${at} ${family.spared} { type ${family.type}; flags interval; auto-merge; }`,
      ...(ranges.length > 0 ? [`add element ${at} ${family.spared} { ${ranges.join(", ")} }`] : []),
      `add rule ${at} prerouting ${family.match} @${family.spared} accept`,
    ];
  });
  const drop = [...setsOf(state)].flatMap(([set, shape]) => {
    const { type, match } = familyOf(shape);
    const masked = shape.prefixBits === 128 ? match : `${match} & ${maskOf(shape)}`;
    return [
      `add set ${at} ${set} { type ${type}; flags timeout; }`,
      `add rule ${at} prerouting ${masked} @${set} counter drop`,
    ];
  });
  return [
    ...[`add table ${at}`, `delete table ${at}`, `add table ${at}`, `add chain ${at} prerouting { ${HOOK} }`],
    ...spare,
    ...drop,
    ...elementCommands("add", table, state.blocked.values()),
  ];
}

/** Turns the blocks of `before` into those of `after`, in sets that exist. */
export function changeScript(table: string, before: FirewallState, after: FirewallState): string[] {
  const notIn = (other: FirewallState, state: FirewallState): FirewallEntry[] =>
    [...state.blocked].flatMap(([range, entry]) => (other.blocked.get(range)?.expires === entry.expires ? [] : entry));
  const stale = notIn(after, before);
  return [
    // Older kernels keep an element's first time-out, so a renewal deletes it. Deleting fails if it has just expired,
    // hence the add before it.
    ...elementCommands("add", table, stale),
    ...elementCommands("delete", table, stale),
    ...elementCommands("add", table, notIn(before, after)),
  ];
}
