import { closeSync, openSync } from "node:fs";
import type { SchemaTree } from "hyparquet";
import { InputError, isInputError, isOutOfMemory } from "../../core/errors.ts";
import { systemPath } from "../../core/file-name.ts";
import type { Input } from "../../core/input.ts";
import { explainOutOfMemory } from "../../core/memory-limit.ts";
import { pacer } from "../../core/pacer.ts";
import type { RunOptions } from "../../core/run-options.ts";
import type { TableBuilder } from "../builder.ts";
import { uniqueNames } from "../column-names.ts";
import { ColumnWriter } from "./column-writer.ts";
import { decodePages, type Leaf } from "./decode.ts";
import { type RowGroup, readFooter } from "./footer.ts";
import { isFlatColumn } from "./internals.ts";
import { parquetKernel } from "./kernel.ts";
import { decodeNested } from "./nested-column.ts";
import { loadCodecs, readPages } from "./pages.ts";
import { fileSource, heldSource, type Source } from "./source.ts";
import { decodeFlatValues } from "./values.ts";

/** A column of the table, which if it is nested is stored as several. */
interface StoredColumn {
  readonly name: string;
  readonly tree: SchemaTree;
  /** From the schema's root to each of its leaves. */
  readonly paths: readonly SchemaTree[][];
  /** The place of the first among a row group's chunks. */
  readonly firstChunk: number;
}

function leafPaths(path: SchemaTree[]): SchemaTree[][] {
  const { children } = path[path.length - 1];
  return children.length === 0 ? [path] : children.flatMap((child) => leafPaths([...path, child]));
}

function storedColumns(schema: SchemaTree): StoredColumn[] {
  const names = uniqueNames(schema.children.map((child) => child.element.name));
  let chunks = 0;
  return schema.children.map((tree, at) => {
    const paths = leafPaths([schema, tree]);
    chunks += paths.length;
    return { name: names[at], tree, paths, firstChunk: chunks - paths.length };
  });
}

class ParquetReader {
  private readonly kernel = parquetKernel();

  constructor(
    private readonly file: Source,
    private readonly source: string,
    private readonly table: TableBuilder,
  ) {}

  async read(signal?: AbortSignal): Promise<void> {
    const { file, table } = this;
    const { schema, groups } = readFooter(file, this.kernel);
    const columns = storedColumns(schema);
    const wanted = columns.filter(({ name }) => !table.skips(name));
    // Only a column's pages can bear out the footer's count of rows, so one is read even if none is wanted.
    if (wanted.length === 0 && columns.length > 0) wanted.push(columns[0]);
    for (const { chunks } of groups) await loadCodecs(chunks);
    const pace = pacer(signal);
    const totalRows = groups.reduce((sum, { rows }) => sum + rows, 0);
    if (totalRows > 0 && columns.length === 0) throw new Error("it has rows but no columns");
    let rowsRead = 0;
    for (const group of groups.filter(({ rows }) => rows > 0)) {
      rowsRead += group.rows;
      table.advance((file.size * rowsRead) / totalRows);
      for (const column of wanted) {
        await pace();
        this.readColumn(column, group);
      }
      table.acceptRows(table.rows, group.rows);
    }
    if (totalRows === 0) for (const { name } of columns) table.column(name, []);
  }

  private readColumn(column: StoredColumn, group: RowGroup): void {
    const { kernel, table } = this;
    const writer = new ColumnWriter(table, column.name, kernel);
    if (isFlatColumn(column.paths[0])) {
      const leaf = this.readLeaf(column, 0, group);
      this.reserve(
        column,
        leaf.pages.reduce((sum, { kind, count }) => sum + (kind === "dictionary" ? 0 : count), 0),
        group,
      );
      decodePages(leaf, kernel, decodeFlatValues, (page) => writer.putPage(page));
    } else {
      const cells = decodeNested(column.tree, this.readLeaves(column, group), group.rows, kernel);
      this.reserve(column, cells.length, group);
      writer.put(cells, cells.length);
    }
  }

  /** The count in the footer is trusted only if the pages, whose size is bounded, agree with it. */
  private reserve({ name }: StoredColumn, found: number, { rows }: RowGroup): void {
    if (found !== rows) throw new Error(`column ${name} has ${found} of ${rows} rows`);
    this.table.reserve(this.table.rows + rows);
  }

  private readLeaf({ name, paths, firstChunk }: StoredColumn, leaf: number, { chunks }: RowGroup): Leaf {
    const chunk = chunks[firstChunk + leaf];
    if (!chunk) throw new Error(`a row group lacks column ${name}`);
    return {
      pages: readPages(this.file, chunk, this.kernel, `${this.source}: column "${name}"`),
      schemaPath: paths[leaf],
    };
  }

  private *readLeaves(column: StoredColumn, group: RowGroup): Generator<Leaf> {
    for (const leaf of column.paths.keys()) yield this.readLeaf(column, leaf, group);
  }
}

export async function readParquet(input: Input, table: TableBuilder, { signal }: RunOptions): Promise<void> {
  const descriptor = input.size === undefined || input.gzipped ? undefined : openSync(systemPath(input.path), "r");
  try {
    const file = descriptor === undefined ? await heldSource(input, signal) : fileSource(descriptor, input.size ?? 0);
    await new ParquetReader(file, input.name, table).read(signal);
  } catch (error) {
    if (isInputError(error) || signal?.aborted) throw error;
    if (isOutOfMemory(error)) throw new InputError(`cannot read ${input.name}: ${explainOutOfMemory()}`);
    const reason = (error as Error).message;
    throw new InputError(`${input.name} is cut off, damaged or an unsupported kind of Parquet (${reason})`);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
