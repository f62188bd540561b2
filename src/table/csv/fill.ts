import { InputError } from "../../core/errors.ts";
import { isMissing } from "../cells.ts";
import { Levels } from "../columns.ts";
import type { Block, Body } from "./blocks.ts";
import { type DecimalMark, groupedNumber, isAmbiguous, localNumber, plainNumber } from "./numbers.ts";
import { isBlank, type Records, splitRecords } from "./split.ts";

/** A batch of blocks that several threads parse together, each straight into the table's columns. */
export interface FillJob {
  readonly body: Body;
  readonly header?: readonly string[];
  readonly mark: DecimalMark;
  readonly bytes: Uint8Array;
  readonly blocks: readonly Block[];
  /** For each block, the row at which it starts writing. */
  readonly firstRows: readonly number[];
  /** For each cell of a record, where it goes: codes for text, values for numbers, or nowhere. */
  readonly targets: readonly (Int32Array | Float32Array | Float64Array | undefined)[];
  /** The number of blocks that have been claimed. */
  readonly claimed: Int32Array;
}

/** What one thread did. */
export interface Filled {
  readonly blocks: { index: number; rows: number }[];
  /** For each text column, the cells that this thread's codes stand for. */
  readonly levels: string[][];
  /** Number columns in which it met text. */
  readonly textual: Set<number>;
  repeatedHeaders: number;
  /** The first number that it read with thousands set apart. */
  grouped?: string;
  fault?: { line: number; message: string };
}

class RowFault extends InputError {
  constructor(
    readonly record: string[],
    message: string,
  ) {
    super(message);
  }
}

/** Claims and parses blocks of a job, one at a time. */
export class Filler {
  readonly result: Filled;
  private readonly bytes: Buffer;
  private readonly levels: Levels[];

  constructor(private readonly job: FillJob) {
    this.bytes = Buffer.from(job.bytes.buffer, job.bytes.byteOffset, job.bytes.length);
    this.levels = job.targets.map(() => new Levels());
    const levels = this.levels.map(({ values }) => values);
    this.result = { blocks: [], levels, textual: new Set(), repeatedHeaders: 0 };
  }

  /** False when there is nothing more for this thread to do. */
  next(): boolean {
    const { blocks, claimed, body, targets, firstRows } = this.job;
    const index = Atomics.add(claimed, 0, 1);
    if (index >= blocks.length) return false;
    const { start, end, firstLine } = blocks[index];
    const split = splitRecords(this.bytes.toString("utf8", start, end), body.dialect, targets.length);
    try {
      this.result.blocks.push({ index, rows: this.fill(split, firstRows[index]) });
    } catch (error) {
      if (!(error instanceof RowFault)) throw error;
      const line = firstLine + split.linesBefore(split.records.indexOf(error.record));
      this.result.blocks.push({ index, rows: 0 });
      this.result.fault = { line, message: error.message };
    }
    return !this.result.fault;
  }

  private fill({ records }: Records, firstRow: number): number {
    const rows = records.filter((record) => this.isRow(record));
    this.job.targets.forEach((target, column) => {
      if (target instanceof Int32Array) this.fillText(rows, column, target, firstRow);
      else if (target) this.fillNumbers(rows, column, target, firstRow);
    });
    return rows.length;
  }

  private isRow(record: string[]): boolean {
    const { header, targets } = this.job;
    const first = record[0].trim();
    if (first === "" && isBlank(record)) return false;
    if (first === header?.[0] && header.every((name, column) => name === record[column]?.trim())) {
      this.result.repeatedHeaders++;
      return false;
    }
    const width = targets.length;
    if (record.length === width || (record.length > width && isBlank(record.slice(width)))) return true;
    const remedy = record.length < width ? "complete or remove it" : "put quotes around values that hold the delimiter";
    throw new RowFault(record, `the row has ${record.length} values where the table has ${width} columns; ${remedy}`);
  }

  private fillText(rows: string[][], column: number, codes: Int32Array, firstRow: number): void {
    const levels = this.levels[column];
    let previous: string | undefined;
    let code = 0;
    for (let row = 0; row < rows.length; row++) {
      const cell = rows[row][column];
      if (cell !== previous) code = levels.code(cell);
      previous = cell;
      codes[firstRow + row] = code;
    }
  }

  private fillNumbers(rows: string[][], column: number, values: Float32Array | Float64Array, firstRow: number): void {
    const markCode = (this.job.mark ?? ".").charCodeAt(0);
    for (let row = 0; row < rows.length; row++) {
      const value = plainNumber(rows[row][column], markCode);
      values[firstRow + row] = Number.isNaN(value) ? this.unusualNumber(rows[row], column) : value;
    }
  }

  private unusualNumber(record: string[], column: number): number {
    const { mark } = this.job;
    const cell = record[column].trim();
    if (isMissing(cell)) return Number.NaN;
    if (isAmbiguous(cell, mark)) {
      const remedy = "save the file with decimal points and no thousands separators";
      throw new RowFault(record, `the comma in "${cell}" could mark a fraction or thousands; ${remedy}`);
    }
    const plain = mark === "," ? undefined : localNumber(cell, mark);
    const grouped = plain === undefined ? groupedNumber(cell, mark) : undefined;
    if (grouped !== undefined) this.result.grouped ??= cell;
    const value = plain ?? grouped ?? localNumber(cell, mark);
    if (value === undefined) this.result.textual.add(column);
    return value ?? Number.NaN;
  }
}
