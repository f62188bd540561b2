import { InputError } from "../core/errors.ts";
import { expandInputs } from "../core/expand-inputs.ts";
import { type Input, inputName, openInput, rereadableSize } from "../core/input.ts";
import type { RunOptions } from "../core/run-options.ts";
import { type ColumnRules, TableBuilder } from "./builder.ts";
import { listNames } from "./column-names.ts";
import { Head } from "./csv/layout.ts";
import { startHelpers } from "./csv/read-body.ts";
import { readCsv } from "./csv/read-csv.ts";
import type { GrowingColumn } from "./growing-column.ts";
import { readArff, startsLikeArff } from "./read-arff.ts";
import { readJsonLines } from "./read-json-lines.ts";
import type { Table } from "./table.ts";

export interface ReadOptions extends RunOptions, ColumnRules {}

/** What a folder of tables often holds besides them. */
const OTHER_FILES =
  /(\.(md|pdf|html?|docx?|xlsx?|png|jpe?g|md5|sha\d*|zip|weir|py|ipynb|names|pcap(ng)?)|[/\\](readme|licen[cs]e|_success)[^/\\]*)(\.gz)?$/i;
/** Spark and pandas can move a column out of the files, into folder names like `label=scan`. */
const PARTITION = /([^/\\=]+)=[^/\\]*[/\\][^/\\]+$/;
const PARQUET_MAGIC = "PAR1";

async function readFile(input: Input, table: TableBuilder, options: RunOptions): Promise<void> {
  if ((await input.peek()).toString("latin1", 0, 5) === `${PARQUET_MAGIC}\x15`) {
    return (await import("./parquet/read-parquet.ts")).readParquet(input, table, options);
  }
  const head = await Head.of(input);
  const start = head.text(0, 20).trimStart();
  if (start.startsWith("{")) return readJsonLines(input, head, table, options);
  if (/^\[\s*[{"[]/.test(start)) {
    throw new InputError(`${input.name} is one JSON array; write one object on each line, as \`jq -c '.[]'\` does`);
  }
  return (startsLikeArff(head) ? readArff : readCsv)(input, head, table, options);
}

async function tableFiles(inputs: readonly string[], { onNotice }: RunOptions): Promise<string[]> {
  const paths = await expandInputs(inputs);
  const others = paths.filter((path) => !inputs.includes(path) && OTHER_FILES.test(path));
  if (others.length === paths.length) throw new InputError(`${inputs.join(", ")} holds no tables`);
  if (others.length > 0) onNotice?.(`Passed over files that are not tables: ${listNames(others, 5)}.`);
  const partitions = new Set(paths.flatMap((path) => (inputs.includes(path) ? [] : (PARTITION.exec(path)?.[1] ?? []))));
  if (partitions.size > 0) onNotice?.(`Values in folder names are not read as columns: ${listNames([...partitions])}.`);
  return paths.filter((path) => !others.includes(path));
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

/** Reads CSV, TSV, ARFF, JSON Lines or Parquet, gzipped or not. Several files or a folder become one table. */
export async function readTable(inputs: string | readonly string[], options: ReadOptions = {}): Promise<Table> {
  const given = typeof inputs === "string" ? [inputs] : inputs;
  const paths = await tableFiles(given, options);
  const sizes = await Promise.all(paths.map(async (path) => (await rereadableSize(path)) ?? 0));
  const total = sizes.includes(0) ? undefined : sizes.reduce((sum, size) => sum + size);
  startHelpers(total ?? 0, options);
  let bytesBefore = 0;
  const table = new TableBuilder(options, (position) => {
    options.onProgress?.({ task: "Reading", done: bytesBefore + position, total });
    return total ? (bytesBefore + position) / total : 0;
  });
  let common: GrowingColumn[] | undefined;
  for (const [at, path] of paths.entries()) {
    const input = await openInput(path);
    const found = await table.readFile(input.name, () => readFile(input, table, options)).finally(() => input.close());
    common = common ? commonColumns(common, found, input.name) : [...found];
    bytesBefore += sizes[at];
  }
  const partial = table.columns.filter((column) => !common?.includes(column)).map((column) => column.name);
  if (partial.length > 0) options.onNotice?.(`Left out columns that not every file has: ${listNames(partial)}.`);
  const columns = (common ?? []).map((column) => column.finish(table.rows));
  return { source: given.map(inputName).join(", "), rows: table.rows, columns, skipped: [...table.skipped] };
}
