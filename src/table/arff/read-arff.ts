import { InputError } from "../../core/errors.ts";
import type { Input } from "../../core/input.ts";
import type { RunOptions } from "../../core/run-options.ts";
import type { TableBuilder } from "../builder.ts";
import { uniqueNames } from "../column-names.ts";
import type { Head } from "../csv/layout.ts";
import { type Rewrite, readRewritten } from "../csv/read-rewritten.ts";
import { ArffRows } from "./rows.ts";
import { OPEN, tokensOf } from "./tokens.ts";

const MAX_HEADER_LINES = 100_000;

export function startsLikeArff(head: Head): boolean {
  const lines = head.text(0, 1000).split(head.newline);
  return /^\s*@relation\b/i.test(lines.find((line) => !/^\s*(%|$)/.test(line)) ?? "");
}

/** A sparse row leaves out zeros, and the zero of a list of values is its first. */
function attributeOf(line: string): { name: string; zero: string }[] {
  const [keyword, name, type, first] = tokensOf(line);
  if (typeof keyword !== "string" || keyword.toLowerCase() !== "@attribute" || typeof name !== "string") return [];
  return [{ name, zero: type === OPEN && typeof first === "string" ? first : "0" }];
}

/** Weka's format: a list of attributes, then rows. Types come from the values, as they do for CSV. */
export async function readArff(input: Input, head: Head, table: TableBuilder, options: RunOptions): Promise<void> {
  const lines = head.text(0, MAX_HEADER_LINES).split(head.newline);
  const headerLines = lines.findIndex((line) => /^\s*@data\b/i.test(line)) + 1;
  const attributes = lines.slice(0, headerLines).flatMap(attributeOf);
  if (attributes.length === 0) {
    throw new InputError(`${input.name} starts like an ARFF file but lacks its @attribute lines or its @data line`);
  }
  const [names, zeros] = [uniqueNames(attributes.map(({ name }) => name)), attributes.map(({ zero }) => zero)];
  let weights = new Map<number, number>();
  const rewriter = (): Rewrite => {
    const rows = new ArffRows(input.name, zeros);
    weights = rows.weights;
    return (text, firstLine) => rows.rewrite(text, firstLine);
  };
  const firstRow = table.rows;
  const dialect = { delimiter: ",", quote: '"', newline: "\n" } as const;
  await readRewritten(input, head, { names, dialect, headerLines, rewriter }, table, options);
  for (const [row, weight] of weights) table.weights.set(firstRow + row, weight);
}
