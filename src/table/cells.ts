const MISSING = /^(|nan|-nan|na|n\/a|#n\/a|null|\?)$/i;
const LONGEST_MISSING = "null".length;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$|^0x[\da-f]+$/i;
const INFINITE = /^[+-]?(inf|infinity|∞)$/i;
const FLOAT32_DIGITS = 9;
const TYPESET = /[−－０-９]/;

export function isMissing(trimmed: string): boolean {
  return trimmed.length <= LONGEST_MISSING && MISSING.test(trimmed);
}

/** Some locales save a true minus sign, and some keyboards type wide digits. */
export function withAsciiDigits(text: string): string {
  return TYPESET.test(text) ? text.normalize("NFKC").replaceAll("−", "-") : text;
}

/** The number that a cell spells: NaN if it marks a missing value, undefined if it is other text. */
export function parseNumber(cell: string): number | undefined {
  const text = withAsciiDigits(cell.trim());
  if (DECIMAL.test(text)) return Number(text);
  if (INFINITE.test(text)) return text[0] === "-" ? -Infinity : Infinity;
  return isMissing(text) ? Number.NaN : undefined;
}

/** The shortest text that reads back as `value`, so 0.1 held in 32 bits prints as 0.1. */
export function formatNumber(value: number): string {
  if (Number.isInteger(value) || Math.fround(value) !== value) return `${value}`;
  for (let digits = 6; digits < FLOAT32_DIGITS; digits++) {
    const shorter = Number(value.toPrecision(digits));
    if (Math.fround(shorter) === value) return `${shorter}`;
  }
  return `${Number(value.toPrecision(FLOAT32_DIGITS))}`;
}

/** Equal for two spellings of one category: `TCP` and `tcp`, `80` and `80.0`. */
export function categoryKey(text: string): string {
  return DECIMAL.test(text) ? `${Number(text)}` : text.normalize("NFKC").toLowerCase();
}

const FLAG_DIGITS = new Map(Object.entries({ false: "0", no: "0", true: "1", yes: "1" }));
const LETTER_DIGITS = new Map(Object.entries({ f: "0", n: "0", off: "0", t: "1", y: "1", on: "1" }));

/** Tools save one column of flags as words or as digits. */
export function flagAsDigit(text: string): string {
  return FLAG_DIGITS.get(text.toLowerCase()) ?? text;
}

/** Gives one key to all spellings of a value among `levels`. A letter is a flag only where every level is one. */
export function spellingKey(levels: readonly string[]): (text: string) => string {
  const key = (text: string): string => categoryKey(flagAsDigit(text));
  const flagKey = (text: string): string => LETTER_DIGITS.get(key(text)) ?? key(text);
  return levels.every((level) => ["0", "1"].includes(flagKey(level))) ? flagKey : key;
}

/** NaN marks a missing value. */
export type Cell = number | string;

/** A value from JSON or Parquet as a table holds it. Times become seconds since 1970. */
export function cellOf(value: unknown): Cell {
  if (typeof value === "number") return value;
  if (typeof value === "string") return value;
  if (typeof value === "bigint") return Number(value);
  if (typeof value === "boolean") return `${value}`;
  if (value instanceof Date) return value.getTime() / 1000;
  if (value === null || value === undefined) return Number.NaN;
  return JSON.stringify(value, (_, item) => (typeof item === "bigint" ? Number(item) : item));
}
