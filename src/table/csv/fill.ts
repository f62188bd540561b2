import { parseNumber } from "../cells.ts";
import { Levels } from "../columns.ts";
import type { Block, Body } from "./blocks.ts";
import { CellGrid } from "./cell-grid.ts";
import { type DecimalMark, groupedNumber, isAmbiguous, localNumber } from "./numbers.ts";
import { isBlank, isHeader, splitRecords } from "./split.ts";

type Target = Int32Array | Float32Array | Float64Array;

/** A batch of blocks that several threads parse together, each straight into the table's columns. */
export interface FillJob {
  readonly body: Body;
  readonly header?: readonly string[];
  readonly numeric?: readonly number[];
  readonly mark: DecimalMark;
  readonly bytes: Uint8Array;
  readonly blocks: readonly Block[];
  /** For each block, the row at which it starts writing, and then the row after the last. */
  readonly firstRows: readonly number[];
  /** For each cell of a record, where it goes: codes for text, values for numbers, or nowhere. */
  readonly targets: readonly (Target | undefined)[];
  /** The number of blocks that have been claimed. */
  readonly claimed: Int32Array;
}

interface Remark {
  readonly line: number;
  readonly text: string;
}

/** What was found in one block. */
export interface FilledBlock {
  readonly index: number;
  rows: number;
  repeatedHeaders: number;
  /** Number columns in which it has text. */
  readonly textual: Set<number>;
  /** The first number that was read with thousands set apart. */
  grouped?: Remark;
  fault?: Remark;
}

/** What one thread did. */
export interface Filled {
  readonly blocks: FilledBlock[];
  /** For each text column, the cells that this thread's codes stand for. */
  readonly levels: string[][];
}

/** Whether a column's cells leave it possible that some line is of one kind that is no row. */
type Suspicion = (column: number, texts: readonly string[], numbers: Float64Array) => boolean;

const NAME = /^\s*\p{L}/u;

const isName = (cell: string): boolean => NAME.test(cell) && parseNumber(cell) === undefined;
const emptyBlock = (index: number): FilledBlock => ({ index, rows: 0, repeatedHeaders: 0, textual: new Set() });
const earlier = (known: Remark | undefined, found: Remark): Remark =>
  known && known.line <= found.line ? known : found;

/** Of a blank line, a repeated header and a header below the rows. Each shows in every column, so one can clear it. */
function suspicions({ header, numeric, mark }: FillJob): Suspicion[] {
  const all: Suspicion[] = [(_, texts) => texts.some((text) => text.trim() === "")];
  if (numeric) all.push((column, texts) => !numeric.includes(column) || texts.some(isName));
  if (header) {
    all.push((column, texts, numbers) => {
      const number = localNumber(header[column], mark) ?? Number.NaN;
      return texts.some((text) => text.trim() === header[column]) || numbers.indexOf(number) >= 0;
    });
  }
  return all;
}

/** Claims and parses blocks of a job, one at a time. */
export class Filler {
  readonly result: Filled;
  private readonly bytes: Buffer;
  private readonly levels: Levels[];
  private block = emptyBlock(0);

  constructor(private readonly job: FillJob) {
    const { bytes, targets } = job;
    this.bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    this.levels = targets.map(() => new Levels());
    this.result = { blocks: [], levels: this.levels.map(({ values }) => values) };
  }

  /** False when there is nothing more for this thread to do. */
  next(): boolean {
    const { blocks, claimed } = this.job;
    const index = Atomics.add(claimed, 0, 1);
    if (index >= blocks.length) return false;
    const { start, end, firstLine } = blocks[index];
    const lines = this.bytes.subarray(start, end);
    if (!this.addRegular(lines, index, firstLine)) this.addIrregular(lines.toString(), index, firstLine);
    this.result.blocks.push(this.block);
    return !this.block.fault;
  }

  /** False, and then what it wrote is void, unless each line is certainly one row. */
  private addRegular(lines: Buffer, index: number, firstLine: number): boolean {
    const grid = CellGrid.ofLines(lines, this.job.body.dialect, this.levels.length);
    this.block = emptyBlock(index);
    return grid !== undefined && this.addGrid(grid, (row) => firstLine + row, suspicions(this.job));
  }

  private addIrregular(text: string, index: number, firstLine: number): void {
    this.block = emptyBlock(index);
    const { records, linesBefore } = splitRecords(text, this.job.body.dialect);
    const kept: number[] = [];
    for (let at = 0; at < records.length && !this.block.fault; at++) {
      const fault = this.faultIn(records[at]);
      if (fault) this.block.fault = { line: firstLine + linesBefore(at), text: fault };
      else if (this.job.header && isHeader(records[at], this.job.header)) this.block.repeatedHeaders++;
      else if (!isBlank(records[at])) kept.push(at);
    }
    const { firstRows } = this.job;
    if (kept.length > firstRows[index + 1] - firstRows[index]) {
      this.block.fault = { line: firstLine, text: "lines from here on end in two ways; save the file with one" };
      return;
    }
    const width = this.levels.length;
    const rows = kept.map((at) => (records[at].length > width ? records[at].slice(0, width) : records[at]));
    this.addGrid(CellGrid.ofRecords(rows, width), (row) => firstLine + linesBefore(kept[row]), []);
  }

  private faultIn(record: readonly string[]): string | undefined {
    const width = this.levels.length;
    if (isBlank(record)) return undefined;
    if (record.length < width || !isBlank(record.slice(width))) {
      const remedy =
        record.length < width ? "complete or remove it" : "put quotes around values that hold the delimiter";
      return `the row has ${record.length} values where the table has ${width} columns; ${remedy}`;
    }
    if (!this.job.numeric?.every((column) => isName(record[column]))) return undefined;
    return "this looks like the header, but rows stand above it; move it to the top of the file";
  }

  /** Returns whether the cells cleared every suspicion. */
  private addGrid(grid: CellGrid, lineOf: (row: number) => number, suspected: Suspicion[]): boolean {
    const { targets, firstRows, mark = "." } = this.job;
    let open = suspected;
    for (let column = 0; column < targets.length; column++) {
      const target = targets[column];
      if (!target) continue;
      const isText = target instanceof Int32Array;
      const texts = grid.read(column, isText ? undefined : mark);
      if (open.length > 0) open = open.filter((holds) => holds(column, texts, grid.numbers));
      if (texts.length > 0) {
        const values = texts.map((text, place) =>
          isText ? this.levels[column].code(text) : this.unusualNumber(text, column, lineOf(grid.firstRowOf(place))),
        );
        grid.replaceTexts(new Float64Array(values));
      }
      target.set(grid.numbers, firstRows[this.block.index]);
    }
    this.block.rows = grid.rows;
    return open.length === 0;
  }

  private unusualNumber(padded: string, column: number, line: number): number {
    const [{ mark }, { block }] = [this.job, this];
    const cell = padded.trim();
    if (isAmbiguous(cell, mark)) {
      const text = `the comma in "${cell}" could mark a fraction or thousands; save the file with decimal points and no thousands separators`;
      block.fault = earlier(block.fault, { line, text });
    }
    const plain = mark === "," ? undefined : localNumber(cell, mark);
    const grouped = plain === undefined ? groupedNumber(cell, mark) : undefined;
    if (grouped !== undefined) block.grouped = earlier(block.grouped, { line, text: cell });
    const value = plain ?? grouped ?? localNumber(cell, mark);
    if (value === undefined) block.textual.add(column);
    return value ?? Number.NaN;
  }
}
