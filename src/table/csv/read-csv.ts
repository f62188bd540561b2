import { InputError } from "../../core/errors.ts";
import type { Input } from "../../core/input.ts";
import type { RunOptions } from "../../core/run-options.ts";
import type { TableBuilder } from "../builder.ts";
import { isMissing } from "../cells.ts";
import { uniqueNames } from "../column-names.ts";
import { headerlessNames } from "../data-sets.ts";
import { findLayout, type Head } from "./layout.ts";
import { localNumber } from "./numbers.ts";
import { readBody } from "./read-body.ts";
import { noteTitles } from "./records.ts";
import { countLines, isHeader } from "./split.ts";

const isNumber = (cell = ""): boolean => !isMissing(cell) && localNumber(cell, ",") !== undefined;

/** A first record that holds numbers is a header only if it also has a word above a column of numbers. */
function startsWithHeader([first, ...rest]: readonly string[][]): boolean {
  if (!first.some((cell) => isNumber(cell))) return true;
  // As pandas names columns that had no names.
  if (first.length > 3 && first.slice(0, -1).every((cell, at) => cell === `${at}`)) return true;
  const isWord = (cell: string): boolean => !isMissing(cell) && !isNumber(cell);
  return rest.length > 0 && first.some((cell, at) => isWord(cell) && rest.every((record) => isNumber(record[at])));
}

export async function readCsv(input: Input, head: Head, table: TableBuilder, options: RunOptions): Promise<void> {
  const layout = findLayout(head, input.name);
  const [first, ...rest] = layout.sample;
  if (!first) throw new InputError(`${input.name} is empty, or its first row is over 1 MiB or has an unclosed quote`);
  noteTitles(layout, options);
  if (!startsWithHeader(layout.sample)) {
    const known = headerlessNames(first);
    const names = known ?? uniqueNames(first.map(() => ""));
    const numbers = [...first.keys()].filter((at) => isNumber(first[at]));
    await readBody(input, { ...layout, names, numeric: numbers.length > 1 ? numbers : undefined }, table, options);
    if (!known)
      options.onNotice?.(`${input.name} has no header, so its columns are "column 1" to "column ${first.length}".`);
    return;
  }
  const firstLine = layout.firstLine + 1 + countLines(first.join(""), "\n");
  // Spreadsheets can leave empty cells after the last name.
  const width = first.findLastIndex((cell, at) => cell !== "" || rest.some((record) => record[at])) + 1;
  const header = first.slice(0, width).map((cell) => cell.trim());
  const sample = rest.filter((record) => !isHeader(record, header));
  const body = { ...layout, firstLine, offset: head.offset(firstLine - 1), header, sample };
  return readBody(input, { ...body, names: uniqueNames(header) }, table, options);
}
