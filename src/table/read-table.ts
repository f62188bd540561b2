import { InputError } from "../core/errors.ts";
import { type Input, inputName } from "../core/input.ts";
import type { RunOptions } from "../core/run-options.ts";
import { readArff, startsLikeArff } from "./arff/read-arff.ts";
import { sharedArray } from "./arrays.ts";
import { type ColumnRules, TableBuilder } from "./builder.ts";
import { listNames } from "./column-names.ts";
import { Head } from "./csv/layout.ts";
import { startHelpers } from "./csv/read-body.ts";
import { readCsv } from "./csv/read-csv.ts";
import type { GrowingColumn } from "./growing-column.ts";
import { readJsonLines } from "./read-json-lines.ts";
import { readZeek, startsLikeZeek } from "./read-zeek.ts";
import type { Table, TextColumn } from "./table.ts";
import type { TableFile } from "./table-file.ts";
import { tableFiles } from "./table-files.ts";

export interface ReadOptions extends RunOptions, ColumnRules {}

const PARQUET_MAGIC = "PAR1";
/** Read as CSV, such a file would be refused for its quotes, and not for its comment or code fence. */
const JSON_AFTER_REMARKS = /^((#|\/\/|```).*[\r\n]+)+\{ *"/;

async function readFile(input: Input, table: TableBuilder, options: RunOptions): Promise<void> {
  if ((await input.peek()).toString("latin1", 0, 5) === `${PARQUET_MAGIC}\x15`) {
    return (await import("./parquet/read-parquet.ts")).readParquet(input, table, options);
  }
  const head = await Head.of(input);
  const start = head.text(0, 20).trimStart();
  if (start.startsWith("{") || JSON_AFTER_REMARKS.test(start)) return readJsonLines(input, head, table, options);
  if (/^\[\s*[{"[]/.test(start)) {
    throw new InputError(`${input.name} is one JSON array; write one object on each line, as \`jq -c '.[]'\` does`);
  }
  return (startsLikeZeek(head) ? readZeek : startsLikeArff(head) ? readArff : readCsv)(input, head, table, options);
}

/** A column that only some files have would tell a learner which file a row came from, so it is left out. */
function commonColumns(before: GrowingColumn[], found: Set<GrowingColumn>, name: string): GrowingColumn[] {
  const common = before.filter((column) => found.has(column));
  if (common.length * 2 > Math.max(before.length, found.size) || before.length + found.size === 0) return common;
  const lacking = before.filter((column) => !found.has(column)).map((column) => column.name);
  const difference = lacking.length > 0 ? `it lacks ${listNames(lacking, 5)}` : `it has ${found.size} columns`;
  throw new InputError(
    `${name} is not the same table as the files before it (${difference}); name only files that belong together`,
  );
}

function rowWeights({ weights, rows }: TableBuilder): Float32Array | undefined {
  if (weights.size === 0) return undefined;
  const all = sharedArray(Float32Array, rows).fill(1);
  for (const [row, weight] of weights) all[row] = weight;
  return all;
}

/** `ends` holds the number of rows after each file. */
function fileColumn(files: readonly TableFile[], ends: readonly number[]): TextColumn {
  const codes = sharedArray(Int32Array, ends[ends.length - 1]);
  for (let at = 1; at < ends.length; at++) codes.fill(at, ends[at - 1], ends[at]);
  return { type: "text", name: "file name", codes, levels: files.map(({ name }) => name) };
}

async function readFiles(files: readonly TableFile[], options: ReadOptions): Promise<Omit<Table, "source">> {
  const sizes = files.map(({ size = 0 }) => size);
  const total = sizes.includes(0) ? undefined : sizes.reduce((sum, size) => sum + size);
  startHelpers(total ?? 0, options);
  let bytesBefore = 0;
  const table = new TableBuilder(options, (position) => {
    options.onProgress?.({ task: "Reading", done: bytesBefore + position, total });
    return total ? (bytesBefore + position) / total : 0;
  });
  let common: GrowingColumn[] | undefined;
  const ends: number[] = [];
  for (const [at, file] of files.entries()) {
    const input = await file.open();
    const found = await table.readFile(input.name, () => readFile(input, table, options)).finally(() => input.close());
    common = common ? commonColumns(common, found, input.name) : [...found];
    bytesBefore += sizes[at];
    ends.push(table.rows);
  }
  const partial = table.columns.filter((column) => !common?.includes(column)).map((column) => column.name);
  if (partial.length > 0) options.onNotice?.(`Left out columns that not every file has: ${listNames(partial)}.`);
  return {
    rows: table.rows,
    columns: (common ?? []).map((column) => column.finish(table.rows)),
    skipped: [...table.skipped],
    files: fileColumn(files, ends),
    weights: rowWeights(table),
  };
}

/**
 * Reads CSV, TSV, ARFF, Zeek logs, JSON Lines or Parquet, plain, gzipped or zipped. Several files or a folder become one
 * table.
 */
export async function readTable(inputs: string | readonly string[], options: ReadOptions = {}): Promise<Table> {
  const given = typeof inputs === "string" ? [inputs] : inputs;
  const archives: { close(): void }[] = [];
  try {
    const table = await readFiles(await tableFiles(given, archives, options), options);
    const sources = given.map(inputName);
    return { source: sources.join(", "), ...(sources.length > 1 && { sources }), ...table };
  } finally {
    for (const archive of archives) archive.close();
  }
}
