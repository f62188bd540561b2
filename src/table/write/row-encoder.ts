export interface OutputColumn {
  readonly name: string;
  /** Text formats write `whole` and `number` alike; Parquet stores them as 64-bit integers and doubles. */
  readonly type: "text" | "whole" | "number";
}

/** Turns rows into one format's bytes. Give each row's cells in column order, then call `endRow`. */
export interface RowEncoder {
  /** Undefined is a missing value. */
  text(value: string | undefined): void;
  /** The first `length` bytes, which Weir itself made and which need no escaping: an address or a time, say. */
  ascii(bytes: Uint8Array, length: number): void;
  /** Written so that it reads back exactly. NaN is a missing value. */
  number(value: number): void;
  /** One cell for each index in `picks`. Several times faster, since text keeps only nine or more digits. */
  numbers(values: Float64Array, picks: Int32Array): void;
  endRow(): void;
  /** Hands over the bytes that are ready. They stay valid until the next cell is given. */
  take(): Uint8Array;
  /** Like `take`, with all that remains. */
  finish(): Uint8Array;
}
