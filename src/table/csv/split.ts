import { initParser, type Schema } from "udsv";

export interface Dialect {
  readonly delimiter: string;
  readonly quote: string;
  readonly newline: "\n" | "\r";
  /** Lines that start with this count as empty. */
  readonly comment?: string;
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
function parse(text: string, col: string, encl: string, width: number): string[][] {
  const schema = { skip: 0, col, row: "\n", encl, esc: encl, trim: encl !== "", cols: new Array(width) };
  const parser = initParser(schema as Schema);
  const records: string[][] = [];
  parser.chunk<string[]>(text, parser.stringArrs, (record) => void records.push(record));
  return records;
}

/** The library's fast way assumes the width, and runs a short row into the next, so its result is checked. */
function splitRegular(text: string, delimiter: string, width: number): Records | undefined {
  const records = parse(text, delimiter, "", width);
  if (records.length !== countLines(text, "\n")) return undefined;
  if (records.some((record) => record[width - 1].includes(delimiter))) return undefined;
  return { records, linesBefore: (index) => index };
}

/** A delimiter added before each line end stops the library there, so every record keeps its true width. */
function splitAny(text: string, { delimiter, quote }: Dialect): Records {
  const ending = `${delimiter}\n`;
  const records = parse(text.replaceAll("\n", ending), delimiter, quote, 0);
  for (const record of records) record.pop();
  if (records.length === countLines(text, "\n")) return { records, linesBefore: (index) => index };
  const starts = [0];
  const restored = records.map((record, index) => {
    starts.push(starts[index] + 1 + countLines(record.join(""), "\n"));
    return record.map((cell) => cell.replaceAll(ending, "\n"));
  });
  return { records: restored, linesBefore: (index) => starts[index] };
}

/** Splits whole lines into records, empty ones included. `width` is the number of cells that most will have. */
export function splitRecords(lines: string, dialect: Dialect, width = 0): Records {
  const ended = lines.endsWith(dialect.newline) ? lines : lines + dialect.newline;
  const unix = ended.includes("\r") ? ended.replaceAll(dialect.newline === "\r" ? "\r" : "\r\n", "\n") : ended;
  const text = dialect.comment ? unix.replace(new RegExp(`^${dialect.comment}.*`, "gm"), "") : unix;
  const regular = width > 1 && !text.includes(dialect.quote);
  return (regular ? splitRegular(text, dialect.delimiter, width) : undefined) ?? splitAny(text, dialect);
}

export function isBlank(record: readonly string[]): boolean {
  return record.every((cell) => cell.trim() === "");
}
