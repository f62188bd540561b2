import { jsonLine } from "../../core/json-line.ts";
import { distinctNames, type OutputColumn, type RowCodec, type RowEncoder } from "./row-encoder.ts";
import { TextRowEncoder } from "./text-encoder.ts";

/** Spreadsheets run a cell that starts like this as a formula, unless all of it is a number. */
const FORMULA = /^\s*[=+\-@]|^[\t\r]/;
const NUMBER = /^[+-]?\d+(\.\d+)?(e[+-]?\d+)?$/i;
/** A semicolon or tab is quoted too, since some spreadsheets split on it and would run what follows. */
const NEEDS_QUOTES = /[",;\t\r\n]/;
/** A terminal that shows the CSV would obey these. */
const CONTROL = /[^\P{Cc}\t\r\n]/gu;

const spellControl = (character: string): string => `\\u{${character.charCodeAt(0).toString(16)}}`;

/** A CSV cell that spreadsheets and terminals show as text. */
export function csvCell(value: string): string {
  // A search is far quicker than a replacement that finds nothing.
  const visible = value.search(CONTROL) < 0 ? value : value.replace(CONTROL, spellControl);
  const inert = FORMULA.test(visible) && !NUMBER.test(visible) ? `'${visible}` : visible;
  return NEEDS_QUOTES.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

function csvHeader(columns: readonly OutputColumn[]): string {
  return `${columns.map(({ name }) => csvCell(name)).join(",")}\n`;
}

function csvEncoder(columns: readonly OutputColumn[]): RowEncoder {
  return new TextRowEncoder({
    rowEnd: "\n",
    quote: "",
    // A lone empty cell would be a blank line, which readers pass over.
    missing: columns.length === 1 ? '""' : "",
    text: csvCell,
    notFinite: String,
  });
}

function jsonLinesEncoder(columns: readonly OutputColumn[]): RowEncoder {
  return new TextRowEncoder({
    prefixes: distinctNames(columns).map((name, column) => `${column === 0 ? "{" : ","}${jsonLine(name)}:`),
    rowEnd: "}\n",
    quote: '"',
    missing: "null",
    text: jsonLine,
    notFinite: () => "null",
  });
}

export const CSV: RowCodec = {
  encoder: csvEncoder,
  envelope: (columns) => ({ header: Buffer.from(csvHeader(columns)) }),
};

export const JSON_LINES: RowCodec = { encoder: jsonLinesEncoder, envelope: () => ({ header: new Uint8Array() }) };
