import type { Incident } from "./incident.ts";
import { MOST_NAMES } from "./schema.ts";

/** The domains that it is about, unless it has none, or may have more than it could list. */
export function allNamesOf({ names = [] }: Incident): readonly string[] | undefined {
  return names.length > 0 && names.length < MOST_NAMES ? names : undefined;
}

const domainOf = (name: string): string => name.split(".").slice(-2).join(".");

/**
 * In a full list, a name of a new domain takes the place of one whose domain is there twice. Otherwise an ignore rule
 * for one busy domain would hide all that came after it.
 */
export function addName(names: Set<string>, name: string): void {
  if (names.size >= MOST_NAMES) {
    const kept = [...names];
    const domains = kept.map(domainOf);
    const repeated = domains.findLastIndex((domain, at) => domains.indexOf(domain) < at);
    if (repeated < 0 || domains.includes(domainOf(name))) return;
    names.delete(kept[repeated]);
  }
  names.add(name);
}
