const MISSING = /^(|nan|-nan|na|n\/a|#n\/a|null|\?)$/i;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$|^0x[\da-f]+$/i;
const INFINITE = /^[+-]?(inf|infinity|∞)$/i;
const FLOAT32_DIGITS = 9;

export function isMissing(trimmed: string): boolean {
  return MISSING.test(trimmed);
}

/** The number that a cell spells: NaN if it marks a missing value, undefined if it is other text. */
export function parseNumber(cell: string): number | undefined {
  const text = cell.trim();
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
