import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { InputError } from "../core/errors.ts";
import type { Input } from "../core/input.ts";
import type { RunOptions } from "../core/run-options.ts";
import { cellOf, type TableBuilder } from "./builder.ts";

const MAX_DEPTH = 8;

const isObject = (value: unknown): value is object => typeof value === "object" && !!value && !Array.isArray(value);

async function* text(input: Input, signal?: AbortSignal): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  for await (const chunk of input.chunks(signal)) yield decoder.decode(chunk, { stream: true });
}

/** Python writes these bare words for numbers that JSON lacks. */
function quoteNonFinite(line: string): string {
  if (!/NaN|Infinity/.test(line)) return line;
  return line.replace(/"(?:[^"\\]|\\.)*"?|(NaN|-?Infinity)/g, (found, word) => (word ? `"${word}"` : found));
}

function parseRow(line: string, place: () => string): object {
  try {
    const row: unknown = JSON.parse(quoteNonFinite(line));
    if (isObject(row)) return row;
  } catch {
    // Reported below, with the line.
  }
  throw new InputError(`${place()} is not a whole JSON object; write one object on each line`);
}

/** Nested objects become columns with dotted names. */
function putFields(table: TableBuilder, fields: object, prefix: string, depth: number): void {
  for (const [key, value] of Object.entries(fields)) {
    if (isObject(value) && depth < MAX_DEPTH) putFields(table, value, `${prefix}${key}.`, depth + 1);
    else {
      const cell = cellOf(value);
      table.column(prefix + key, [cell])?.put(table.rows, cell);
    }
  }
}

export async function readJsonLines(input: Input, table: TableBuilder, options: RunOptions): Promise<void> {
  let number = 0;
  const place = (): string => `${input.name}, line ${number}`;
  for await (const line of createInterface({
    input: Readable.from(text(input, options.signal)),
    crlfDelay: Infinity,
  })) {
    if (++number % 1024 === 0) table.advance(input.position);
    if (line.trim() === "") continue;
    table.openRow();
    putFields(table, parseRow(line.trim(), place), "", 1);
    table.acceptRows(table.rows, 1);
  }
}
