import { type AsyncBuffer, asyncBufferFromFile, parquetMetadataAsync, parquetRead, parquetSchema } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { InputError, isInputError } from "../core/errors.ts";
import type { Input } from "../core/input.ts";
import type { RunOptions } from "../core/run-options.ts";
import { cellOf, type TableBuilder } from "./builder.ts";
import { uniqueNames } from "./column-names.ts";

const SAMPLE_ROWS = 100;

/** Parquet is read from its end, so a pipe or a gzipped file is first held whole. */
async function seekable(input: Input, signal?: AbortSignal): Promise<AsyncBuffer> {
  if (input.size !== undefined && !input.gzipped) return asyncBufferFromFile(input.path);
  const parts: Blob[] = [];
  for await (const chunk of input.chunks(signal)) parts.push(new Blob([chunk as Buffer<ArrayBuffer>]));
  return new Blob(parts).arrayBuffer();
}

async function readRowGroups(file: AsyncBuffer, table: TableBuilder, signal?: AbortSignal): Promise<void> {
  const metadata = await parquetMetadataAsync(file);
  const stored = parquetSchema(metadata).children.map((child) => child.element.name);
  const names = uniqueNames(stored);
  if (metadata.row_groups.length === 0) for (const name of names) table.column(name, []);
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const rowEnd = rowStart + Number(group.num_rows);
    table.advance((file.byteLength * rowEnd) / Number(metadata.num_rows));
    for (const [at, name] of names.entries()) {
      signal?.throwIfAborted();
      if (table.skips(name)) continue;
      const pages: ArrayLike<unknown>[] = [];
      const onChunk = ({ columnData }: { columnData: ArrayLike<unknown> }) => void pages.push(columnData);
      await parquetRead({ file, metadata, compressors, columns: [stored[at]], rowStart, rowEnd, onChunk });
      // The count in the footer is trusted only once that many values have been decoded.
      const rows = pages.reduce((sum, page) => sum + page.length, 0);
      if (rows !== rowEnd - rowStart) throw new Error(`column ${name} has ${rows} of ${rowEnd - rowStart} rows`);
      table.reserve(table.rows + rows);
      const sample = Array.from({ length: Math.min(rows, SAMPLE_ROWS) }, (_, row) => cellOf(pages[0][row]));
      const column = table.column(name, sample);
      let row = table.rows;
      for (const page of pages) for (let item = 0; item < page.length; item++) column?.put(row++, cellOf(page[item]));
    }
    table.acceptRows(table.rows, rowEnd - rowStart);
    rowStart = rowEnd;
  }
}

export async function readParquet(input: Input, table: TableBuilder, { signal }: RunOptions): Promise<void> {
  try {
    await readRowGroups(await seekable(input, signal), table, signal);
  } catch (error) {
    if (isInputError(error) || signal?.aborted) throw error;
    const reason = (error as Error).message;
    throw new InputError(`${input.name} is cut off, damaged or an unsupported kind of Parquet (${reason})`);
  }
}
