/** A JSON object whose members may be anything. */
export type Members = Readonly<Record<string, unknown>>;

export const membersOf = (value: unknown): Members => (typeof value === "object" && value ? (value as Members) : {});
export const textOf = (value: unknown): string => (typeof value === "string" ? value : "");
export const itemsOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);

/** Log shippers may write numbers as text. */
export function numberOf(value: unknown, absent = Number.NaN): number {
  if (typeof value === "number") return value;
  return typeof value === "string" && /^\d+$/.test(value) ? Number(value) : absent;
}

const NOT_ASCII = /[\x80-\uffff]/;

/** A string with a character for each of its UTF-8 bytes, as messages hold text. */
export function bytesOf(value: unknown): string {
  const text = textOf(value);
  return NOT_ASCII.test(text) ? Buffer.from(text).toString("latin1") : text;
}

function tryToParse(line: string): Members | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** nginx and Apache spell a client's quotes and odd bytes as \x22, even where the line is meant to be JSON. */
export function parseMembers(line: string): Members | undefined {
  return tryToParse(line) ?? tryToParse(line.replace(/\\(.)/g, (pair, next) => (next === "x" ? "\\\\x" : pair)));
}
