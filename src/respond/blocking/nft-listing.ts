import { formatAddress, parseAddress } from "../../core/address.ts";
import type { FirewallState } from "./firewall.ts";
import type { Layout } from "./nft-chains.ts";
import { elementOf, FAMILIES, setNameOf } from "./nft-sets.ts";
import { PROTOCOL_NUMBERS } from "./service.ts";

/** An element this near its end may be gone by the time that it is read. */
const EXPIRY_MARGIN_MS = 1000;

type Listed = string | number | { elem?: { val: Listed }; concat?: Listed[] };

/** The parts of `nft --json list table` that are checked. */
interface ListedObject {
  table?: { flags?: unknown };
  rule?: unknown;
  set?: { name: string; elem?: Listed[] };
}

/** As `elementOf` spells it. nft names protocols if it can, and may shorten an IPv6 address differently. */
function respell(listed: Listed): string {
  if (typeof listed === "object") return (listed.concat ?? [listed.elem?.val ?? ""]).map(respell).join(" . ");
  const words = `${listed}`.includes(":") ? parseAddress(`${listed}`) : undefined;
  return words ? formatAddress(words) : `${PROTOCOL_NUMBERS[listed as "tcp"] ?? listed}`;
}

function parseListing(listing: string): ListedObject[] {
  try {
    return JSON.parse(listing).nftables;
  } catch {
    // nft 1.0.6 breaks off its output at the flag of a dormant table.
    return [];
  }
}

/** Whether the listed table still holds all of `state`, and no other block. */
export function holds(listing: string, state: FirewallState, layout: Layout): boolean {
  const listed = parseListing(listing);
  const sets = listed.flatMap(({ set }) => set ?? []);
  const dormant = listed.some(({ table }) => table?.flags !== undefined);
  const ruleCount = layout.chains.flatMap(({ rules }) => rules).length;
  if (dormant || listed.filter(({ rule }) => rule).length !== ruleCount) return false;
  if (FAMILIES.some(({ version }) => !sets.find(({ name }) => name === `spared${version}`)?.elem)) return false;
  const missing = new Map<string, number>();
  for (const entry of state.blocked.values()) missing.set(`${setNameOf(entry)} ${elementOf(entry)}`, entry.expires);
  for (const { name, elem = [] } of sets.filter(({ name }) => layout.sets.has(name))) {
    if (!elem.every((element) => missing.delete(`${name} ${respell(element)}`))) return false;
  }
  const soon = Date.now() + EXPIRY_MARGIN_MS;
  return [...missing.values()].every((expires) => expires < soon);
}
