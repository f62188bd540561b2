import { parseNumber } from "../cells.ts";
import { Levels } from "../columns.ts";
import type { Block, Body } from "./blocks.ts";
import { type DecimalMark, groupedNumber, isAmbiguous, localNumber, plainNumber } from "./numbers.ts";
import { isBlank, isHeader, splitRecords, splitRegular } from "./split.ts";

type Target = Int32Array | Float32Array | Float64Array;

/** A batch of blocks that several threads parse together, each straight into the table's columns. */
export interface FillJob {
  readonly body: Body;
  readonly header?: readonly string[];
  readonly numeric?: readonly number[];
  readonly mark: DecimalMark;
  readonly bytes: Uint8Array;
  readonly blocks: readonly Block[];
  /** For each block, the row at which it starts writing. */
  readonly firstRows: readonly number[];
  /** For each cell of a record, where it goes: codes for text, values for numbers, or nowhere. */
  readonly targets: readonly (Target | undefined)[];
  /** The number of blocks that have been claimed. */
  readonly claimed: Int32Array;
}

/** What was found in one block. */
export interface FilledBlock {
  readonly index: number;
  rows: number;
  repeatedHeaders: number;
  /** Number columns in which it has text. */
  readonly textual: Set<number>;
  /** The first number that was read with thousands set apart. */
  grouped?: string;
  fault?: string;
}

/** What one thread did. */
export interface Filled {
  readonly blocks: FilledBlock[];
  /** For each text column, the cells that this thread's codes stand for. */
  readonly levels: string[][];
}

/** Looking for equal lines pays while at most this share are distinct; when it does not, it rests for some blocks. */
const WORTHWHILE_SHARE = 0.8;
const RETRY_BLOCKS = 12;

const NAME = /^\s*\p{L}/u;

const emptyBlock = (index: number): FilledBlock => ({ index, rows: 0, repeatedHeaders: 0, textual: new Set() });

/** Claims and parses blocks of a job, one at a time. */
export class Filler {
  readonly result: Filled;
  private readonly bytes: Buffer;
  private readonly levels: Levels[];
  private readonly textColumns: Int32Array;
  private readonly numberColumns: Int32Array;
  private readonly markCode: number;
  /** The present block, row after row: writing straight to many columns at once would thrash the cache. */
  private cells = new Float64Array();
  private block = emptyBlock(0);
  private blocksUntilRetry = 0;

  constructor(private readonly job: FillJob) {
    const { bytes, targets, mark } = job;
    this.bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    this.levels = targets.map(() => new Levels());
    const used = Int32Array.from(targets.keys()).filter((column) => targets[column]);
    this.textColumns = used.filter((column) => targets[column] instanceof Int32Array);
    this.numberColumns = used.filter((column) => !(targets[column] instanceof Int32Array));
    this.markCode = (mark ?? ".").charCodeAt(0);
    this.result = { blocks: [], levels: this.levels.map(({ values }) => values) };
  }

  /** False when there is nothing more for this thread to do. */
  next(): boolean {
    const { blocks, claimed, targets, firstRows } = this.job;
    const index = Atomics.add(claimed, 0, 1);
    if (index >= blocks.length) return false;
    const { start, end, firstLine } = blocks[index];
    const text = this.bytes.toString("utf8", start, end);
    // Every cell takes at least its delimiter's byte.
    if (this.cells.length < end - start) this.cells = new Float64Array(2 * (end - start));
    const order = this.addDistinct(text, index);
    if (!order && !this.addRegular(text, index)) this.addIrregular(text, index, firstLine);
    for (const [column, target] of targets.entries())
      if (target) this.copyColumn(column, target, firstRows[index], order);
    this.result.blocks.push(this.block);
    return !this.block.fault;
  }

  /** Floods fill tables with equal rows, which need parsing only once. Returns each row's place among those parsed. */
  private addDistinct(text: string, index: number): Int32Array | undefined {
    if (this.blocksUntilRetry-- > 0) return undefined;
    const lines = text.split("\n");
    const distinct = new Levels();
    const order = new Int32Array(lines.length - 1);
    for (let row = 0; row < order.length; row++) {
      order[row] = row > 0 && lines[row] === lines[row - 1] ? order[row - 1] : distinct.code(lines[row]);
    }
    if (distinct.values.length > order.length * WORTHWHILE_SHARE || order.length === 0) {
      this.blocksUntilRetry = RETRY_BLOCKS;
      return undefined;
    }
    if (!this.addRegular(distinct.values.join("\n"), index) || this.block.rows < distinct.values.length)
      return undefined;
    this.block.rows = order.length;
    return order;
  }

  private addRegular(text: string, index: number): boolean {
    this.block = emptyBlock(index);
    return (
      splitRegular(text, this.job.body.dialect, this.levels.length, (record) => this.add(record)) && !this.block.fault
    );
  }

  private addIrregular(text: string, blockIndex: number, firstLine: number): void {
    this.block = emptyBlock(blockIndex);
    const { records, linesBefore } = splitRecords(text, this.job.body.dialect);
    const width = this.job.targets.length;
    for (const [index, record] of records.entries()) {
      if (record.length >= width && isBlank(record.slice(width))) this.add(record);
      else if (!isBlank(record)) {
        const remedy =
          record.length < width ? "complete or remove it" : "put quotes around values that hold the delimiter";
        this.block.fault = `the row has ${record.length} values where the table has ${width} columns; ${remedy}`;
      }
      if (!this.block.fault) continue;
      this.block.fault = `line ${firstLine + linesBefore(index)}: ${this.block.fault}`;
      return;
    }
  }

  private add(record: string[]): void {
    const { cells, numberColumns, textColumns, levels, markCode } = this;
    if (!this.isRow(record)) return;
    const start = this.block.rows++ * levels.length;
    for (let at = 0; at < numberColumns.length; at++) {
      const column = numberColumns[at];
      const value = plainNumber(record[column], markCode);
      cells[start + column] = Number.isNaN(value) ? this.unusualNumber(record[column], column) : value;
    }
    for (let at = 0; at < textColumns.length; at++) {
      const column = textColumns[at];
      const above = start > 0 ? cells[start + column - levels.length] : 0;
      cells[start + column] =
        levels[column].values[above] === record[column] ? above : levels[column].code(record[column]);
    }
  }

  private isRow(record: string[]): boolean {
    const { header, numeric } = this.job;
    const first = record[0].trim();
    if (first === "" && isBlank(record)) return false;
    if (numeric?.every((column) => NAME.test(record[column]) && parseNumber(record[column]) === undefined)) {
      this.block.fault = "this looks like the header, but rows stand above it; move it to the top of the file";
    }
    if (first !== header?.[0] || !isHeader(record, header)) return true;
    this.block.repeatedHeaders++;
    return false;
  }

  private unusualNumber(padded: string, column: number): number {
    const { mark } = this.job;
    const cell = padded.trim();
    if (isAmbiguous(cell, mark)) {
      this.block.fault = `the comma in "${cell}" could mark a fraction or thousands; save the file with decimal points and no thousands separators`;
    }
    const plain = mark === "," ? undefined : localNumber(cell, mark);
    const grouped = plain === undefined ? groupedNumber(cell, mark) : undefined;
    if (grouped !== undefined) this.block.grouped ??= cell;
    const value = plain ?? grouped ?? localNumber(cell, mark);
    if (value === undefined) this.block.textual.add(column);
    return value ?? Number.NaN;
  }

  private copyColumn(column: number, target: Target, firstRow: number, order?: Int32Array): void {
    const { cells } = this;
    const { rows } = this.block;
    const width = this.levels.length;
    if (order) for (let row = 0; row < rows; row++) target[firstRow + row] = cells[order[row] * width + column];
    else for (let row = 0; row < rows; row++) target[firstRow + row] = cells[row * width + column];
  }
}
