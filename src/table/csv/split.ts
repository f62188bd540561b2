import { createRequire } from "node:module";
import type { Schema } from "udsv";

// Importing a CommonJS package makes Node scan it for exports, which delays every thread that reads.
const { initParser }: typeof import("udsv") = createRequire(import.meta.url)("udsv");

export interface Dialect {
  readonly delimiter: string;
  /** Empty where a line end always ends a record. */
  readonly quote: string;
  readonly newline: "\n" | "\r";
  /** Whether a backslash inside quotes protects the next character. */
  readonly backslashes?: boolean;
}

export interface Records {
  readonly records: string[][];
  /** How many lines of the text come before a record. */
  linesBefore(index: number): number;
}

export function countLines(text: { indexOf(value: never, from: number): number }, newline: string | number): number {
  let lines = 0;
  for (let at = text.indexOf(newline as never, 0); at >= 0; at = text.indexOf(newline as never, at + 1)) lines++;
  return lines;
}

/** Streamed, since at the end of its input the library can loop for ever on a short row. */
function parse(text: string, col: string, encl: string): string[][] {
  const schema = { skip: 0, col, row: "\n", encl, esc: encl, trim: encl !== "", cols: [] };
  const parser = initParser(schema as Schema);
  const records: string[][] = [];
  parser.chunk<string[]>(text, parser.stringArrs, (record) => records.push(record) > 0);
  return records;
}

/** Rewrites backslash escapes as CSV would have them. Those of line ends and tabs stay as they are written. */
function withoutBackslashes(text: string, quote: string): string {
  // A value that is never closed matches too, or the search would start again from each escaped quote in it.
  const quoted = new RegExp(String.raw`${quote}(?:[^${quote}\\\n]|\\.)*(${quote})?`, "g");
  return text.replace(quoted, (value, closed) =>
    closed ? value.replace(/\\([\\'"%])/g, (_, kept) => (kept === quote ? kept + kept : kept)) : value,
  );
}

export function withLineFeeds(text: string, newline: Dialect["newline"]): string {
  return text.includes("\r") ? text.replaceAll(newline === "\r" ? "\r" : "\r\n", "\n") : text;
}

/** Whole lines, each ended by a line feed. */
function normalise(lines: string, { newline, backslashes, quote }: Dialect): string {
  const text = withLineFeeds(lines.endsWith(newline) ? lines : lines + newline, newline);
  return backslashes && text.includes("\\") ? withoutBackslashes(text, quote) : text;
}

/** Splits whole lines into records, empty ones included. */
export function splitRecords(lines: string, dialect: Dialect): Records {
  const text = normalise(lines, dialect);
  // A delimiter before each line end stops the library there, so every record keeps its true width.
  const ending = `${dialect.delimiter}\n`;
  const records = parse(text.replaceAll("\n", ending), dialect.delimiter, dialect.quote);
  for (const record of records) record.pop();
  if (records.length === countLines(text, "\n")) return { records, linesBefore: (index) => index };
  const starts = [0];
  const restored = records.map((record, index) => {
    starts.push(starts[index] + 1 + countLines(record.join(""), "\n"));
    return record.map((cell) => cell.replaceAll(ending, "\n"));
  });
  return { records: restored, linesBefore: (index) => starts[index] };
}

export function isBlank(record: readonly string[]): boolean {
  return record.every((cell) => cell.trim() === "");
}

export function isHeader(record: readonly string[], header: readonly string[]): boolean {
  return header.every((name, column) => name === record[column]?.trim());
}
