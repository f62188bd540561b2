import type { FirewallEntry, FirewallState } from "./firewall.ts";
import type { Layout } from "./nft-chains.ts";
import { elementOf, FAMILIES, familyOf, setNameOf, typeOf } from "./nft-sets.ts";

function timeoutOf({ expires }: FirewallEntry, now: number): string {
  // Zero would mean for ever, and nft refuses large counts of a small unit.
  const left = Math.max(1, Math.ceil(expires - now));
  return `${Math.floor(left / 86_400_000)}d${Math.floor(left / 1000) % 86_400}s${left % 1000}ms`;
}

function elementCommands(verb: "add" | "delete", table: string, entries: Iterable<FirewallEntry>): string[] {
  const now = Date.now();
  const bySet = new Map<string, string[]>();
  for (const entry of entries) {
    const set = setNameOf(entry);
    const elements = bySet.get(set) ?? [];
    elements.push(elementOf(entry) + (verb === "add" ? ` timeout ${timeoutOf(entry, now)}` : ""));
    bySet.set(set, elements);
  }
  return [...bySet].map(([set, elements]) => `${verb} element inet ${table} ${set} { ${elements.join(", ")} }`);
}

/** Replaces the whole table, whether or not it exists. */
export function rebuildScript(table: string, state: FirewallState, { sets, dynamicSets, chains }: Layout): string[] {
  const at = `inet ${table}`;
  const spare = FAMILIES.flatMap((family) => {
    const { version, type } = family;
    const ranges = state.spared.filter((network) => familyOf(network) === family);
    return [
      `add set ${at} spared${version} { type ${type}; flags interval; auto-merge; }`,
      ...(ranges.length > 0 ? [`add element ${at} spared${version} { ${ranges.join(", ")} }`] : []),
    ];
  });
  return [
    ...[`add table ${at}`, `delete table ${at}`, `add table ${at}`],
    ...spare,
    ...dynamicSets.map((set) => `add set ${at} ${set}`),
    ...[...sets].map(([set, shape]) => `add set ${at} ${set} { type ${typeOf(shape)}; flags timeout; }`),
    ...chains.flatMap(({ name, hook, rules }) => [
      `add chain ${at} ${name}${hook ? ` { type filter hook ${hook}; policy accept; }` : ""}`,
      ...rules.map((rule) => `add rule ${at} ${name} ${rule}`),
    ]),
    ...elementCommands("add", table, state.blocked.values()),
  ];
}

/** Turns the blocks of `before` into those of `after`, in sets that exist. */
export function changeScript(table: string, before: FirewallState, after: FirewallState): string[] {
  const notIn = (other: FirewallState, state: FirewallState): FirewallEntry[] =>
    [...state.blocked].flatMap(([key, entry]) => (other.blocked.get(key)?.expires === entry.expires ? [] : entry));
  const stale = notIn(after, before);
  return [
    // Older kernels keep an element's first time-out, so a renewal deletes it. Deleting fails if it has just expired,
    // hence the add before it.
    ...elementCommands("add", table, stale),
    ...elementCommands("delete", table, stale),
    ...elementCommands("add", table, notIn(before, after)),
  ];
}
