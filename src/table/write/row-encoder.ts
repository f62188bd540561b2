import { numberRepeats } from "../column-names.ts";
import type { RowGroup } from "./parquet/metadata.ts";

/** Rows in each Parquet row group. Larger groups compress a little better, but are held in memory until they are full. */
export const GROUP_ROWS = 8192;

export interface OutputColumn {
  readonly name: string;
  /** Text formats write `whole` and `number` alike; Parquet stores them as 64-bit integers and doubles. */
  readonly type: "text" | "whole" | "number";
}

/** Whole rows, which can stand anywhere between a file's header and footer. */
export interface EncodedRows {
  readonly bytes: Uint8Array;
  /** Parquet's description of `bytes`, with offsets counted from their start. */
  readonly groups?: readonly RowGroup[];
}

/** Turns rows into one format's bytes. Give each row's cells in column order, then call `endRow`. */
export interface RowEncoder {
  /** Undefined is a missing value. */
  text(value: string | undefined): void;
  /**
   * Bytes that Weir itself made and that need no escaping: an address or a time, say. They are copied in whole words,
   * so `source` must go on for three bytes after `end`.
   */
  ascii(source: DataView, start: number, end: number): void;
  /** Written so that it reads back exactly. NaN is a missing value. */
  number(value: number): void;
  /** One cell for each index in `picks`. Several times faster, since text keeps only nine or more digits. */
  numbers(values: Float64Array, picks: Int32Array): void;
  endRow(): void;
  /** Hands over the rows that are ready. They stay valid until the next cell is given. */
  take(): EncodedRows;
  /** Like `take`, with every row given so far. */
  takeAll(): EncodedRows;
}

/** What a format puts around its rows. */
export interface Envelope {
  readonly header: Uint8Array;
  /** Is shown all rows, in the order of the file. */
  note?(rows: EncodedRows): void;
  footer?(): Uint8Array;
}

export interface RowCodec {
  encoder(columns: readonly OutputColumn[]): RowEncoder;
  envelope(columns: readonly OutputColumn[]): Envelope;
}

/** JSON and Parquet need distinct names. They are otherwise written as given, spaces included. */
export function distinctNames(columns: readonly OutputColumn[]): string[] {
  return numberRepeats(columns.map(({ name }) => name));
}
