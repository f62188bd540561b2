import { InputError } from "../core/errors.ts";
import type { Input } from "../core/input.ts";
import type { RunOptions } from "../core/run-options.ts";
import type { TableBuilder } from "./builder.ts";
import { cellOf } from "./cells.ts";
import { type Body, batches } from "./csv/blocks.ts";
import type { Head } from "./csv/layout.ts";
import { isTooSparse } from "./limits.ts";

/** Deeper objects stay as text. */
const FLATTENED_DEPTH = 8;
const BATCH_BYTES = 1 << 20;
const NON_FINITE = /NaN|Infinity/;

const isObject = (value: unknown): value is object => typeof value === "object" && !!value && !Array.isArray(value);

/** Python writes these bare words for numbers that JSON lacks. */
function quoteNonFinite(line: string): string {
  if (!NON_FINITE.test(line)) return line;
  return line.replace(/"(?:[^"\\]|\\.)*"?|(NaN|-?Infinity)/g, (found, word) => (word ? `"${word}"` : found));
}

function parseRow(line: string): object | undefined {
  try {
    const row: unknown = JSON.parse(line);
    return isObject(row) ? row : undefined;
  } catch {
    return undefined;
  }
}

/** Nested objects become columns with dotted names. Returns how many values there were. */
function putFields(table: TableBuilder, fields: object, prefix: string, depth: number): number {
  let count = 0;
  for (const key in fields) {
    const value: unknown = fields[key as keyof object];
    if (isObject(value) && depth < FLATTENED_DEPTH) count += putFields(table, value, `${prefix}${key}.`, depth + 1);
    else {
      const cell = cellOf(value);
      table.column(prefix + key, [cell])?.put(table.rows, cell);
      count++;
    }
  }
  return count;
}

class RowReader {
  private values = 0;
  private rows = 0;

  constructor(
    private readonly table: TableBuilder,
    private readonly name: string,
  ) {}

  add(text: string, line: number): void {
    const { table } = this;
    const row = parseRow(text);
    if (!row) throw this.fault(line, "is not a whole JSON object; write one object on each line");
    table.openRow();
    try {
      this.values += putFields(table, row, "", 1);
    } catch (error) {
      throw error instanceof RangeError ? this.fault(line, "is nested too deeply; flatten it") : error;
    }
    table.acceptRows(table.rows, 1);
    if (isTooSparse(++this.rows * table.width, this.values)) {
      throw this.fault(line, `brings the keys to ${table.width}, and few recur; give every row the same keys`);
    }
  }

  private fault(line: number, fault: string): InputError {
    return new InputError(`${this.name}, line ${line} ${fault}`);
  }
}

export async function readJsonLines(input: Input, head: Head, table: TableBuilder, options: RunOptions): Promise<void> {
  const { newline } = head;
  const body: Body = { name: input.name, dialect: { delimiter: "", quote: "", newline }, offset: 0, firstLine: 1 };
  const reader = new RowReader(table, input.name);
  for await (const { bytes, blocks } of batches(input.chunks(options.signal), body, BATCH_BYTES)) {
    table.advance(input.position);
    for (const { start, end, firstLine } of blocks) {
      const text = bytes.toString("utf8", start, end);
      const lines = NON_FINITE.test(text) ? text.split(newline).map(quoteNonFinite) : text.split(newline);
      for (const [at, line] of lines.entries()) if (line.trim() !== "") reader.add(line.trim(), firstLine + at);
    }
  }
}
