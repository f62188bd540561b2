import type { Incident } from "./incident.ts";
import { MOST_NAMES } from "./schema.ts";

/** The domains that it is about, unless it has none, or may have more than it could list. */
export function allNamesOf({ names = [] }: Incident): readonly string[] | undefined {
  return names.length > 0 && names.length < MOST_NAMES ? names : undefined;
}
