import { ByteWriter, type ColumnSource, ParquetWriter, schemaFromColumnData } from "hyparquet-writer";
import type { OutputColumn, RowEncoder } from "./row-encoder.ts";
import { distinctNames } from "./text-formats.ts";

/** Larger groups compress better, but the writer needs several kilobytes for each row of one. */
const GROUP_ROWS = 8192;
/** Most counts are small, and a bigint made for each would keep the collector busy. */
const SMALL_WHOLES = Array.from({ length: 2048 }, (_, value) => BigInt(value));
const PARQUET_TYPES = { text: "STRING", whole: "INT64", number: "DOUBLE" } as const;

/** Holds one row group as columns, and encodes it when it is full. */
export class ParquetEncoder implements RowEncoder {
  private readonly output = new ByteWriter();
  private readonly file: ParquetWriter;
  private readonly names: string[];
  private readonly texts: (string | null)[][];
  private readonly values: Float64Array[];
  private readonly decoder = new TextDecoder();
  private row = 0;
  private column = 0;

  constructor(private readonly columns: readonly OutputColumn[]) {
    this.names = distinctNames(columns);
    this.texts = columns.map(() => []);
    this.values = columns.map(({ type }) => new Float64Array(type === "text" ? 0 : GROUP_ROWS));
    const columnData = columns.map(({ type }, at) => ({ name: this.names[at], data: [], type: PARQUET_TYPES[type] }));
    this.file = new ParquetWriter({ writer: this.output, schema: schemaFromColumnData({ columnData }) });
  }

  text(value: string | undefined): void {
    this.texts[this.column++].push(value ?? null);
  }

  ascii(bytes: Uint8Array, length: number): void {
    this.text(this.decoder.decode(bytes.subarray(0, length)));
  }

  number(value: number): void {
    this.values[this.column++][this.row] = value;
  }

  numbers(values: Float64Array, picks: Int32Array): void {
    for (let pick = 0; pick < picks.length; pick++) this.values[this.column++][this.row] = values[picks[pick]];
  }

  endRow(): void {
    this.column = 0;
    if (++this.row === GROUP_ROWS) this.writeGroup();
  }

  take(): Uint8Array {
    const ready = this.output.getBytes();
    this.output.index = 0;
    return ready;
  }

  finish(): Uint8Array {
    if (this.row > 0) this.writeGroup();
    this.file.finish();
    return this.take();
  }

  private groupData(column: number): ColumnSource["data"] {
    const { type } = this.columns[column];
    if (type === "text") return this.texts[column].splice(0);
    const values = this.values[column].subarray(0, this.row);
    if (type === "number" && !values.includes(Number.NaN)) return values;
    const cells = new Array<number | bigint | null>(values.length);
    for (let row = 0; row < values.length; row++) {
      const value = values[row];
      if (Number.isNaN(value)) cells[row] = null;
      else
        cells[row] =
          type === "whole"
            ? value >= 0 && value < SMALL_WHOLES.length
              ? SMALL_WHOLES[value | 0]
              : BigInt(value)
            : value;
    }
    return cells as ColumnSource["data"];
  }

  private writeGroup(): void {
    const columnData = this.names.map((name, column) => ({ name, data: this.groupData(column) }));
    this.file.write({ columnData, rowGroupSize: GROUP_ROWS });
    this.row = 0;
  }
}
