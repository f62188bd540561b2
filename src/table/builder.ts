import { InputError } from "../core/errors.ts";
import { columnKey } from "./column-names.ts";
import { GrowingColumn, type Sample } from "./growing-column.ts";
import { MAX_COLUMNS, MAX_ROWS } from "./limits.ts";

/** Memory that is never written costs nothing, while growing means copying, so room is reserved generously. */
const SPARE_ROOM = 2;
const [LEAST_GROWTH, MAX_GROWTH] = [1.25, 256];

export interface ColumnRules {
  /** Columns that are not needed, and so need no time or memory. The table lists them as `skipped`. */
  skip?: (name: string) => boolean;
  /** Columns to hold as text even if they have only digits, which as numbers would be rounded. */
  text?: (name: string) => boolean;
}

/** Collects the rows of one or more files into columns in shared memory. */
export class TableBuilder {
  rows = 0;
  readonly skipped = new Set<string>();
  /** By row, for the rows that do not weigh 1. */
  readonly weights = new Map<number, number>();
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
  column(name: string, sample: Sample): GrowingColumn | undefined {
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
