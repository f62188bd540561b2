export interface NumberColumn {
  readonly type: "number";
  readonly name: string;
  /** NaN marks a missing value. 64 bits only where 32 would confuse values that must stay apart, as with ids. */
  readonly values: Float32Array | Float64Array;
}

export interface TextColumn {
  readonly type: "text";
  readonly name: string;
  /** Indices into `levels`; -1 marks a missing value. */
  readonly codes: Int32Array;
  readonly levels: readonly string[];
}

export type Column = NumberColumn | TextColumn;

/** A table, or something made from one. */
export interface Sourced {
  /** For messages: the file or files that it came from. */
  readonly source: string;
  /** Where those are several, each by itself. */
  readonly sources?: readonly string[];
}

export interface Table extends Sourced {
  readonly rows: number;
  readonly columns: readonly Column[];
  /** Columns of the files that the reader was told to pass over. */
  readonly skipped?: readonly string[];
  /** The file that each row came from. */
  readonly files?: TextColumn;
  /** How much each row counts in training, where the file says so, as ARFF can. */
  readonly weights?: Float32Array;
}
