import {
  type AsyncBuffer,
  asyncBufferFromFile,
  type ColumnData,
  type FileMetaData,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
} from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { InputError, isInputError } from "../core/errors.ts";
import type { Input } from "../core/input.ts";
import type { RunOptions } from "../core/run-options.ts";
import type { TableBuilder } from "./builder.ts";
import { cellOf } from "./cells.ts";
import { uniqueNames } from "./column-names.ts";
import { checkPages } from "./parquet-pages.ts";

const SAMPLE_ROWS = 100;
const MAX_HELD_BYTES = 2 ** 29;
/** Each call of the library goes through the whole schema, so short columns are decoded together, but few enough to die young. */
const BATCH_VALUES = 2 ** 17;

interface RowRange {
  readonly file: AsyncBuffer;
  readonly metadata: FileMetaData;
  readonly rowStart: number;
  readonly rowEnd: number;
}

type Pages = ArrayLike<unknown>[];

/** Parquet is read from its end, so a pipe or a gzipped file is first held whole. */
async function seekable(input: Input, signal?: AbortSignal): Promise<AsyncBuffer> {
  if (input.size !== undefined && !input.gzipped) return asyncBufferFromFile(input.path);
  const parts: Blob[] = [];
  let bytes = 0;
  for await (const chunk of input.chunks(signal)) {
    bytes += chunk.length;
    if (bytes > MAX_HELD_BYTES) {
      throw new InputError(`${input.name} is Parquet of over 512 MiB, gzipped or piped; name it as a plain file`);
    }
    parts.push(new Blob([chunk as Buffer<ArrayBuffer>]));
  }
  return new Blob(parts).arrayBuffer();
}

async function decodeColumns(range: RowRange, columns: string[]): Promise<Pages[]> {
  const pages = new Map(columns.map((name): [string, Pages] => [name, []]));
  const onChunk = ({ columnName, columnData }: ColumnData) => void pages.get(columnName)?.push(columnData);
  await parquetRead({ ...range, compressors, columns, onChunk });
  return columns.map((name) => pages.get(name) ?? []);
}

function putColumn(table: TableBuilder, name: string, pages: Pages, rows: number): void {
  // The count in the footer is trusted only once that many values have been decoded.
  const found = pages.reduce((sum, page) => sum + page.length, 0);
  if (found !== rows) throw new Error(`column ${name} has ${found} of ${rows} rows`);
  table.reserve(table.rows + rows);
  const sample = Array.from({ length: Math.min(rows, SAMPLE_ROWS) }, (_, row) => cellOf(pages[0][row]));
  const column = table.column(name, sample);
  let row = table.rows;
  for (const page of pages) {
    column?.putAll(row, page);
    row += page.length;
  }
}

async function readRowGroups(input: Input, table: TableBuilder, signal?: AbortSignal): Promise<void> {
  const file = await seekable(input, signal);
  const metadata = await parquetMetadataAsync(file);
  const stored = parquetSchema(metadata).children.map((child) => child.element.name);
  const names = uniqueNames(stored);
  const wanted = [...names.keys()].filter((at) => !table.skips(names[at]));
  if (metadata.row_groups.length === 0) for (const name of names) table.column(name, []);
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const rows = Number(group.num_rows);
    if (!Number.isSafeInteger(rows) || rows < 0) throw new Error("a row group has no size");
    const range = { file, metadata, rowStart, rowEnd: rowStart + rows };
    table.advance((file.byteLength * range.rowEnd) / Number(metadata.num_rows));
    const step = Math.ceil(BATCH_VALUES / Math.max(1, rows));
    for (let first = 0; first < wanted.length; first += step) {
      signal?.throwIfAborted();
      const batch = wanted.slice(first, first + step);
      const columns = batch.map((at) => stored[at]);
      await checkPages(file, group, columns, input.name);
      for (const [at, pages] of (await decodeColumns(range, columns)).entries()) {
        putColumn(table, names[batch[at]], pages, rows);
      }
    }
    table.acceptRows(table.rows, rows);
    rowStart = range.rowEnd;
  }
}

export async function readParquet(input: Input, table: TableBuilder, { signal }: RunOptions): Promise<void> {
  try {
    await readRowGroups(input, table, signal);
  } catch (error) {
    if (isInputError(error) || signal?.aborted) throw error;
    const reason = (error as Error).message;
    throw new InputError(`${input.name} is cut off, damaged or an unsupported kind of Parquet (${reason})`);
  }
}
