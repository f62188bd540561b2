import { readSync } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import {
  type AsyncBuffer,
  type ColumnMetaData,
  type Compressors,
  type FileMetaData,
  parquetMetadata,
  parquetSchema,
  type RowGroup,
  type SchemaTree,
} from "hyparquet";
import { snappyUncompressor } from "hysnappy";
import { InputError, isInputError } from "../../core/errors.ts";
import { systemPath } from "../../core/file-name.ts";
import type { Input } from "../../core/input.ts";
import { pacer } from "../../core/pacer.ts";
import type { RunOptions } from "../../core/run-options.ts";
import type { TableBuilder } from "../builder.ts";
import type { Cell } from "../cells.ts";
import { uniqueNames } from "../column-names.ts";
import type { GrowingColumn, Stretch } from "../growing-column.ts";
import { countRows, decodeFlat, decodeNested, type Leaf } from "./decode.ts";
import { DEFAULT_PARSERS, getTreePath, isFlatColumn } from "./internals.ts";
import { splitPages } from "./pages.ts";
import { requireWholeStruct } from "./thrift.ts";

const SAMPLE_ROWS = 100;
const MAX_HELD_BYTES = 2 ** 29;
/** A file ends with its footer, the footer's length in four bytes, and "PAR1". */
const TAIL_BYTES = 8;

interface Source extends AsyncBuffer {
  slice(start: number, end?: number): ArrayBuffer;
}

/** Reads without waiting, since a wide table has thousands of short columns. */
function fileSource({ fd }: FileHandle, byteLength: number): Source {
  return {
    byteLength,
    slice(start, end = byteLength) {
      const bytes = new Uint8Array(end - start);
      if (readSync(fd, bytes, { position: start }) < bytes.length) throw new Error("it ends early");
      return bytes.buffer;
    },
  };
}

/** Parquet is read from its end, so a pipe or a gzipped file is first held whole. */
async function heldSource(input: Input, signal?: AbortSignal): Promise<Source> {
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

function readFooter(file: Source): FileMetaData {
  const end = file.byteLength - TAIL_BYTES;
  const tail = Buffer.from(file.slice(Math.max(0, end)));
  const start = end - tail.readUInt32LE();
  if (start < 0 || tail.toString("latin1", 4) !== "PAR1") throw new Error("it lacks its footer");
  const footer = file.slice(start);
  requireWholeStruct({ view: new DataView(footer, 0, end - start), offset: 0 });
  return parquetMetadata(footer);
}

/** A row group's stored columns, under the name of the table's column that each belongs to. */
function chunksByColumn(group: RowGroup): Map<string, ColumnMetaData[]> {
  const chunks = new Map<string, ColumnMetaData[]>();
  for (const { meta_data: chunk, file_path: elsewhere } of group.columns) {
    if (!chunk || elsewhere) throw new Error("a column is stored elsewhere");
    const [name] = chunk.path_in_schema;
    chunks.set(name, [...(chunks.get(name) ?? []), chunk]);
  }
  return chunks;
}

const compressors: Compressors = { SNAPPY: snappyUncompressor() };

/** Nearly every file uses Snappy, and the other codecs take longer to load than a small one takes to read. */
async function loadCodecs(groups: readonly RowGroup[]): Promise<void> {
  const codecs = groups.flatMap(({ columns }) => columns.map(({ meta_data: chunk }) => chunk?.codec));
  if (codecs.every((codec) => codec === "SNAPPY" || codec === "UNCOMPRESSED")) return;
  const { SNAPPY: _, ...others } = (await import("hyparquet-compressors")).compressors;
  Object.assign(compressors, others);
}

function readLeaf(file: Source, chunk: ColumnMetaData, [root, column]: SchemaTree[], place: string): Leaf {
  const { path_in_schema: pathInSchema, type, codec } = chunk;
  const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
  const end = start + Number(chunk.total_compressed_size);
  if (!(start >= 0 && start <= end && end <= file.byteLength)) throw new Error("a column lies outside the file");
  const schemaPath = [root, ...getTreePath(column, pathInSchema.slice(1))];
  const { element } = schemaPath[schemaPath.length - 1];
  return {
    pages: splitPages(new Uint8Array(file.slice(start, end)), place),
    decoder: { pathInSchema, type, codec, element, schemaPath, compressors, parsers: DEFAULT_PARSERS },
  };
}

function decodeColumn(path: SchemaTree[], leaves: readonly Leaf[], rows: number): Iterable<Stretch> {
  const nested = isFlatColumn(path) ? undefined : decodeNested(leaves, rows);
  // The count in the footer is trusted only if the pages, whose size is bounded, agree with it.
  const found = nested?.values.length ?? countRows(leaves[0]);
  if (found !== rows) throw new Error(`column ${path[1].element.name} has ${found} of ${rows} rows`);
  return nested ? [nested] : decodeFlat(leaves[0]);
}

function sampleOf({ values, places }: Stretch, rows: number): Cell[] {
  const sample: Cell[] = [];
  for (let row = 0; row < Math.min(rows, SAMPLE_ROWS); row++)
    sample.push(values[places ? places[row] : row] ?? Number.NaN);
  return sample;
}

function putColumn(table: TableBuilder, name: string, stretches: Iterable<Stretch>, rows: number): void {
  table.reserve(table.rows + rows);
  let column: GrowingColumn | undefined;
  let row = table.rows;
  for (const stretch of stretches) {
    column ??= table.column(name, sampleOf(stretch, rows));
    row = column?.putStretch(row, stretch) ?? row;
  }
  // A row group with no rows may have no pages.
  if (!column) table.column(name, []);
}

function rowsIn(group: RowGroup): number {
  const rows = Number(group.num_rows);
  if (!Number.isSafeInteger(rows) || rows < 0) throw new Error("a row group has no size");
  return rows;
}

async function readRowGroups(file: Source, source: string, table: TableBuilder, signal?: AbortSignal): Promise<void> {
  const metadata = readFooter(file);
  const schema = parquetSchema(metadata);
  const names = uniqueNames(schema.children.map((child) => child.element.name));
  const wanted = [...names.keys()].filter((at) => !table.skips(names[at]));
  // Only a column's pages can bear out the footer's count of rows, so one is read even if none is wanted.
  if (wanted.length === 0 && names.length > 0) wanted.push(0);
  if (metadata.row_groups.length === 0) for (const name of names) table.column(name, []);
  await loadCodecs(metadata.row_groups);
  const pace = pacer(signal);
  const totalRows = metadata.row_groups.reduce((sum, group) => sum + rowsIn(group), 0);
  if (totalRows > 0 && names.length === 0) throw new Error("it has rows but no columns");
  let rowsRead = 0;
  for (const group of metadata.row_groups) {
    const rows = rowsIn(group);
    rowsRead += rows;
    table.advance((file.byteLength * rowsRead) / Math.max(1, totalRows));
    const chunks = chunksByColumn(group);
    for (const at of wanted) {
      await pace();
      const path = [schema, schema.children[at]];
      const { name } = path[1].element;
      const leaves = chunks.get(name)?.map((chunk) => readLeaf(file, chunk, path, `${source}: column "${name}"`));
      if (!leaves) throw new Error(`a row group lacks column ${name}`);
      putColumn(table, names[at], decodeColumn(path, leaves, rows), rows);
    }
    table.acceptRows(table.rows, rows);
  }
}

export async function readParquet(input: Input, table: TableBuilder, { signal }: RunOptions): Promise<void> {
  const handle = input.size === undefined || input.gzipped ? undefined : await open(systemPath(input.path));
  try {
    const file = handle ? fileSource(handle, input.size ?? 0) : await heldSource(input, signal);
    await readRowGroups(file, input.name, table, signal);
  } catch (error) {
    if (isInputError(error) || signal?.aborted) throw error;
    const reason = (error as Error).message;
    throw new InputError(`${input.name} is cut off, damaged or an unsupported kind of Parquet (${reason})`);
  } finally {
    await handle?.close();
  }
}
