import { InputError } from "../core/errors.ts";
import { sharedArray } from "./arrays.ts";
import { formatNumber, isMissing, parseNumber } from "./cells.ts";
import { columnKey } from "./column-names.ts";
import { asText, Levels } from "./columns.ts";
import { identifierKind } from "./identifiers.ts";
import type { Column } from "./table.ts";

/** NaN marks a missing value. */
export type Cell = number | string;

const MAX_COLUMNS = 20_000;
const MAX_ROWS = 2 ** 30;
/** Above this, 32 bits cannot tell neighbouring whole numbers apart. */
const FLOAT32_EXACT = 2 ** 24;
/** Memory that is never written costs nothing, while growing means copying, so room is reserved generously. */
const SPARE_ROOM = 2;
const [LEAST_GROWTH, MAX_GROWTH] = [1.25, 256];

/** A value from JSON or Parquet as a table holds it. Times become seconds since 1970. */
export function cellOf(value: unknown): Cell {
  if (typeof value === "number") return value;
  if (typeof value === "string") return value;
  if (typeof value === "bigint") return Number(value);
  if (typeof value === "boolean") return `${value}`;
  if (value instanceof Date) return value.getTime() / 1000;
  if (value === null || value === undefined) return Number.NaN;
  return JSON.stringify(value, (_, item) => (typeof item === "bigint" ? Number(item) : item));
}

export interface ColumnRules {
  /** Columns that are not needed, and so need no time or memory. The table lists them as `skipped`. */
  skip?: (name: string) => boolean;
  /** Columns to hold as text even if they have only digits, which as numbers would be rounded. */
  text?: (name: string) => boolean;
}

/** A column that is still being read. It holds numbers until it meets text. */
export class GrowingColumn {
  cells: Float32Array | Float64Array | Int32Array;
  private levels = new Levels();

  constructor(
    readonly name: string,
    sample: readonly Cell[],
    capacity: number,
  ) {
    const numbers = sample.map((cell) => (typeof cell === "number" ? cell : parseNumber(cell)));
    const alwaysLarge = numbers.length > 0 && numbers.every((value) => Math.abs(value ?? 0) > FLOAT32_EXACT);
    if (numbers.includes(undefined)) this.cells = sharedArray(Int32Array, capacity);
    else if (alwaysLarge || identifierKind(name)) this.cells = sharedArray(Float64Array, capacity);
    else this.cells = sharedArray(Float32Array, capacity);
  }

  resize(capacity: number, rows: number): void {
    const cells = sharedArray<typeof this.cells>(this.cells.constructor as Float32ArrayConstructor, capacity);
    cells.set(this.cells.subarray(0, rows));
    this.cells = cells;
  }

  becomeText(rows: number): void {
    if (this.cells instanceof Int32Array) return;
    const { codes, levels } = asText({ type: "number", name: this.name, values: this.cells.subarray(0, rows) });
    this.cells = sharedArray(Int32Array, this.cells.length);
    this.cells.set(codes);
    this.levels = new Levels(levels);
  }

  clear(start: number, end: number): void {
    const missing = this.cells instanceof Int32Array ? -1 : Number.NaN;
    if (end === start + 1) this.cells[start] = missing;
    else this.cells.fill(missing, start, end);
  }

  /** Rows must be put in order. */
  put(row: number, cell: Cell): void {
    if (this.cells instanceof Int32Array) {
      this.cells[row] = this.code(typeof cell === "number" ? formatNumber(cell) : cell);
      return;
    }
    const value = typeof cell === "number" ? cell : parseNumber(cell);
    if (value !== undefined) this.cells[row] = value;
    else {
      this.becomeText(row);
      this.put(row, cell);
    }
  }

  putAll(firstRow: number, values: ArrayLike<unknown>): void {
    const floats = values instanceof Float32Array || values instanceof Float64Array;
    if (floats && !(this.cells instanceof Int32Array)) this.cells.set(values, firstRow);
    else for (let at = 0; at < values.length; at++) this.put(firstRow + at, cellOf(values[at]));
  }

  /** Turns codes that one thread wrote for its own list of cells into this column's. */
  adoptCodes(cells: readonly string[], ranges: readonly (readonly [number, number])[]): void {
    const adopted = Int32Array.from(cells, (cell) => this.code(cell));
    const codes = this.cells as Int32Array;
    for (const [start, end] of ranges) for (let row = start; row < end; row++) codes[row] = adopted[codes[row]];
  }

  /** Levels are numbered in order of appearance, whichever thread met them first. */
  finish(rows: number): Column {
    const { name } = this;
    if (!(this.cells instanceof Int32Array)) return { type: "number", name, values: this.cells.subarray(0, rows) };
    const codes = this.cells.subarray(0, rows);
    const renumbered = new Int32Array(this.levels.values.length).fill(-1);
    const levels: string[] = [];
    for (let row = 0; row < rows; row++) {
      const code = codes[row];
      if (code < 0) continue;
      if (renumbered[code] < 0) renumbered[code] = levels.push(this.levels.values[code]) - 1;
      codes[row] = renumbered[code];
    }
    return { type: "text", name, codes, levels };
  }

  private code(cell: string): number {
    const text = cell.trim();
    const known = this.levels.find(text);
    if (known !== undefined) return known;
    // A copy, since a slice of the file's text would keep all of that text in memory.
    return isMissing(text) ? -1 : this.levels.code(` ${text}`.slice(1));
  }
}

/** Collects the rows of one or more files into columns in shared memory. */
export class TableBuilder {
  rows = 0;
  readonly skipped = new Set<string>();
  private capacity = 0;
  private share = 0;
  private readonly byKey = new Map<string, GrowingColumn>();
  /** The columns of the file being read, under its spellings. */
  private current = new Map<string, GrowingColumn>();
  private used = new Set<GrowingColumn>();
  private source = "";

  /** `progress` turns a position in the present file into the share of all input that has been read, or 0. */
  constructor(
    private readonly rules: ColumnRules,
    private readonly progress: (position: number) => number,
  ) {}

  get columns(): GrowingColumn[] {
    return [...this.byKey.values()];
  }

  get width(): number {
    return this.byKey.size;
  }

  /** Returns the columns that `read` used. */
  async readFile(source: string, read: () => Promise<void>): Promise<Set<GrowingColumn>> {
    this.source = source;
    this.current = new Map();
    this.used = new Set();
    await read();
    return this.used;
  }

  skips(name: string): boolean {
    if (this.rules.skip?.(name)) this.skipped.add(name);
    return this.skipped.has(name);
  }

  /** The column of that name, made to suit `sample` if it is new. Undefined if it is not wanted. */
  column(name: string, sample: readonly Cell[]): GrowingColumn | undefined {
    const known = this.current.get(name);
    if (known || this.skips(name)) return known;
    if (this.byKey.size >= MAX_COLUMNS) throw new InputError(`${this.source} has over ${MAX_COLUMNS} columns`);
    // Two names of one file that differ only in spelling are still two columns.
    const loose = this.byKey.get(columnKey(name));
    const key = loose && this.used.has(loose) ? ` ${name}` : columnKey(name);
    let column = this.byKey.get(key);
    if (!column) {
      column = new GrowingColumn(name, sample, this.capacity);
      if (this.rules.text?.(name)) column.becomeText(0);
      column.clear(0, this.rows);
      this.byKey.set(key, column);
    }
    this.current.set(name, column);
    this.used.add(column);
    return column;
  }

  /** Says how far the present file has been read, from which the final size is estimated. */
  advance(position: number): void {
    this.share = this.progress(position);
  }

  reserve(rows: number): void {
    if (rows <= this.capacity) return;
    if (rows > MAX_ROWS) throw new InputError(`${this.source} takes the table past ${MAX_ROWS} rows`);
    const growth = this.share >= 1 ? 1 : Math.min(MAX_GROWTH, SPARE_ROOM / (this.share || 0.5));
    if (this.resize(Math.max(rows * growth, this.capacity * 2)) || this.resize(rows * LEAST_GROWTH)) return;
    throw new InputError(`${this.source} does not fit in memory past ${this.rows} rows; use fewer rows or columns`);
  }

  /** False if there is not that much memory. */
  private resize(rows: number): boolean {
    this.capacity = Math.min(MAX_ROWS, Math.ceil(rows));
    try {
      for (const column of this.byKey.values()) column.resize(this.capacity, this.rows);
      return true;
    } catch (error) {
      if (error instanceof RangeError) return false;
      throw error;
    }
  }

  /** Makes room for one more row, with every value missing. */
  openRow(): void {
    this.reserve(this.rows + 1);
    for (const column of this.byKey.values()) column.clear(this.rows, this.rows + 1);
  }

  /** Appends `count` rows that were written from `first` on, closing any gap before them. */
  acceptRows(first: number, count: number): void {
    if (first > this.rows)
      for (const { cells } of this.byKey.values()) cells.copyWithin(this.rows, first, first + count);
    this.rows += count;
  }
}
