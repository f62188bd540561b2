import { ByteBuffer, putBytes } from "../byte-buffer.ts";
import { distinctNames, type EncodedRows, GROUP_ROWS, type OutputColumn, type RowEncoder } from "../row-encoder.ts";
import type { ColumnChunk, RowGroup } from "./metadata.ts";
import { PageWriter } from "./pages.ts";

/** Not a power of two, or all the cells of a row would compete for one place in the processor's cache. */
const COLUMN_STRIDE = GROUP_ROWS + 8;
const LENGTH_BYTES = 4;

/** Holds one row group as columns, and encodes it when it is full. */
export class ParquetEncoder implements RowEncoder {
  private readonly pages = new PageWriter();
  private readonly groups: RowGroup[] = [];
  private readonly names: string[];
  private readonly values: Float64Array;
  /** For each column of text: its cells as Parquet stores them, and the rows that have none. */
  private readonly texts: ByteBuffer[];
  private readonly missing: number[][];
  private row = 0;
  private column = 0;

  constructor(private readonly columns: readonly OutputColumn[]) {
    this.names = distinctNames(columns);
    this.values = new Float64Array(columns.length * COLUMN_STRIDE);
    this.texts = columns.map(() => new ByteBuffer());
    this.missing = columns.map(() => []);
  }

  text(value: string | undefined): void {
    const column = this.column++;
    if (value === undefined) {
      this.missing[column].push(this.row);
      return;
    }
    const out = this.texts[column];
    const start = out.length;
    out.reserve(LENGTH_BYTES);
    out.length += LENGTH_BYTES;
    out.appendText(value);
    out.view.setInt32(start, out.length - start - LENGTH_BYTES, true);
  }

  ascii(source: DataView, start: number, end: number): void {
    const out = this.texts[this.column++];
    out.reserve(LENGTH_BYTES + end - start);
    out.view.setInt32(out.length, end - start, true);
    out.length = putBytes(out.view, out.length + LENGTH_BYTES, source, start, end);
  }

  number(value: number): void {
    this.values[this.column++ * COLUMN_STRIDE + this.row] = value;
  }

  numbers(from: Float64Array, picks: Int32Array): void {
    const { values } = this;
    let at = this.column * COLUMN_STRIDE + this.row;
    for (let pick = 0; pick < picks.length; pick++, at += COLUMN_STRIDE) values[at] = from[picks[pick]];
    this.column += picks.length;
  }

  endRow(): void {
    this.column = 0;
    if (++this.row === GROUP_ROWS) this.writeGroup();
  }

  take(): EncodedRows {
    const { out } = this.pages;
    const bytes = out.getBytes();
    out.index = 0;
    return { bytes, groups: this.groups.splice(0) };
  }

  takeAll(): EncodedRows {
    if (this.row > 0) this.writeGroup();
    return this.take();
  }

  private writeColumn(column: number): ColumnChunk {
    const { type } = this.columns[column];
    const name = this.names[column];
    const first = column * COLUMN_STRIDE;
    if (type !== "text") return this.pages.numbers(name, type, this.values.subarray(first, first + this.row));
    const missing = this.missing[column].splice(0);
    return this.pages.texts({ name, type, rows: this.row, missing }, this.texts[column].take());
  }

  private writeGroup(): void {
    const columns = this.columns.map((_, column) => this.writeColumn(column));
    const total_byte_size = columns.reduce((sum, chunk) => sum + (chunk.meta_data?.total_uncompressed_size ?? 0n), 0n);
    this.groups.push({ columns, total_byte_size, num_rows: BigInt(this.row) });
    this.row = 0;
  }
}
