/** A JSON object whose members may be anything. */
export type Members = Readonly<Record<string, unknown>>;

export const membersOf = (value: unknown): Members => (typeof value === "object" && value ? (value as Members) : {});
export const textOf = (value: unknown): string => (typeof value === "string" ? value : "");
export const numberOf = (value: unknown, absent = Number.NaN): number => (typeof value === "number" ? value : absent);
export const itemsOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);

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
