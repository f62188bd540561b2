import { categoryKey, flagAsDigit, parseNumber } from "./cells.ts";

/** The dash in CICIDS2017's web attacks, in each of the ways that it has been mangled. */
export const BROKEN_DASH = /\s(\uFFFD|ï¿½|\u0096|–)\s/g;

/** Equal for two spellings of one label: `BENIGN` and `Benign`, `normal.` and `normal`, `false` and `0`. */
export function labelKey(label: string): string {
  if (parseNumber(label) !== undefined) return categoryKey(label);
  return categoryKey(flagAsDigit(label).replace(BROKEN_DASH, "")).replace(/[\s_-]+|\.$/g, "");
}

/** Whether a label is the one written, in any spelling. A `*` stands for any text. */
export function matchesLabel(pattern: string, label: string): boolean {
  const [key, [first, ...parts]] = [labelKey(label), labelKey(pattern).split("*")];
  const last = parts.pop();
  if (last === undefined) return key === first;
  let at = first.length;
  for (const part of parts) {
    const found = key.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return key.startsWith(first) && key.endsWith(last) && at <= key.length - last.length;
}
