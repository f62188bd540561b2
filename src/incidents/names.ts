import type { Incident } from "./incident.ts";
import { MOST_NAMES } from "./schema.ts";

/** The domains that it is about, unless it has none, or may have more than it could list. */
export function allNamesOf({ names = [] }: Incident): readonly string[] | undefined {
  return names.length > 0 && names.length < MOST_NAMES ? names : undefined;
}

const DOT = 46;

/** How many labels two names end with in common. A top-level domain alone counts as none. */
function sharedLabels(first: string, second: string): number {
  let labels = 0;
  for (let a = first.length - 1, b = second.length - 1; ; a--, b--) {
    const own = a < 0 ? DOT : first.charCodeAt(a);
    if (own !== (b < 0 ? DOT : second.charCodeAt(b))) break;
    if (own === DOT) labels++;
    if (a < 0 || b < 0) break;
  }
  return labels > 1 ? labels : 0;
}

/** The latest of the names that have most labels in common with an earlier one, and how many labels that is. */
function mostAlike(names: readonly string[]): { name: string; labels: number } {
  let found = { name: "", labels: 0 };
  for (let at = 1; at < names.length; at++) {
    for (let earlier = 0; earlier < at; earlier++) {
      const labels = sharedLabels(names[at], names[earlier]);
      if (labels >= found.labels) found = { name: names[at], labels };
    }
  }
  return found;
}

/** A full list drops the name that is most like another, so that `coveringNames` can tell where the dropped ones lie. */
export function addName(names: Set<string>, name: string): void {
  if (names.add(name).size > MOST_NAMES) names.delete(mostAlike([...names]).name);
}

/**
 * Domains that hold every name of an incident, even those that its list had no room for. Empty if there are none. A
 * dropped name had at least as many labels in common with a listed one as any two listed ones have.
 */
export function coveringNames({ names = [] }: Incident): readonly string[] {
  if (names.length < MOST_NAMES) return names;
  const { labels } = mostAlike(names);
  return labels === 0 ? [] : names.map((name) => name.split(".").slice(-labels).join("."));
}
