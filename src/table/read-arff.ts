import { InputError } from "../core/errors.ts";
import type { Input } from "../core/input.ts";
import type { RunOptions } from "../core/run-options.ts";
import type { TableBuilder } from "./builder.ts";
import { uniqueNames } from "./column-names.ts";
import type { Head } from "./csv/layout.ts";
import { readBody } from "./csv/read-body.ts";

const MAX_HEADER_LINES = 100_000;
const ATTRIBUTE = /^@attribute\s+(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|([^\s{]+))/i;
const OPENING_QUOTE = /(?:^|[,\t]) *(['"])/;

export function startsLikeArff(head: Head): boolean {
  const lines = head.text(0, 1000).split(head.newline);
  return /^\s*@relation\b/i.test(lines.find((line) => !/^\s*(%|$)/.test(line)) ?? "");
}

/** Weka's format: a list of attributes, then delimited rows. Types come from the values, as they do for CSV. */
export async function readArff(input: Input, head: Head, table: TableBuilder, options: RunOptions): Promise<void> {
  const { name } = input;
  const lines = head.text(0, MAX_HEADER_LINES).split(head.newline);
  const dataLine = lines.findIndex((line) => /^\s*@data\b/i.test(line));
  const attributes = lines.slice(0, dataLine).flatMap((line) => ATTRIBUTE.exec(line.trim())?.slice(1).join("") ?? []);
  if (dataLine < 0 || attributes.length === 0) {
    throw new InputError(`${name} starts like an ARFF file but lacks its @attribute lines or its @data line`);
  }
  const rows = lines.slice(dataLine + 1).filter((line) => !/^\s*(%|$)/.test(line));
  if (rows[0]?.trim().startsWith("{")) throw new InputError(`${name} is sparse ARFF; save it as dense ARFF or as CSV`);
  const dialect = {
    delimiter: rows[0]?.includes(",") || attributes.length === 1 ? "," : "\t",
    quote: OPENING_QUOTE.exec(rows.find((row) => OPENING_QUOTE.test(row)) ?? "")?.[1] ?? "'",
    newline: head.newline,
    comment: "%",
    backslashes: true,
  };
  const sample = head.sample(dataLine + 1, dialect);
  const body = { name, dialect, offset: head.offset(dataLine + 1), firstLine: dataLine + 2, sample };
  return readBody(input, { ...body, names: uniqueNames(attributes) }, table, options);
}
