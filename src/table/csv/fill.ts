import { parseNumber } from "../cells.ts";
import type { Block, Body } from "./blocks.ts";
import { type DecimalMark, groupedNumber, isAmbiguous, localNumber } from "./numbers.ts";
import { CellKind, type Scan, scanRows, type Word } from "./scan.ts";
import { type Dialect, isBlank, isHeader, splitRecords } from "./split.ts";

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
  /** For each text column, the cells that this thread's codes stand for. One may have several codes. */
  readonly levels: string[][];
}

const NAME = /^\s*\p{L}/u;
const BACKSLASH = 0x5c;
/** How rows are written again once an irregular block has been tidied. */
const TIDY: Dialect = { delimiter: ",", quote: '"', newline: "\n" };

const isName = (cell: string): boolean => NAME.test(cell) && parseNumber(cell) === undefined;
const tidyLine = (record: readonly string[]): string =>
  `"${record.map((cell) => cell.replaceAll('"', '""')).join('","')}"\n`;

function kindOf(target: Target | undefined): number {
  return !target ? CellKind.skipped : target instanceof Int32Array ? CellKind.text : CellKind.number;
}

function columnsWith({ words }: Scan, test: (word: Word) => boolean): Set<number> {
  return new Set(words.filter(test).map(({ column }) => column));
}

function hasNumber({ rows, cells }: Scan, column: number, value: number | undefined): boolean {
  if (value === undefined) return false;
  for (let at = column; at < cells.length; at += cells.length / rows) if (cells[at] === value) return true;
  return false;
}

function copyColumn(cells: Float64Array, column: number, width: number, target: Target, row: number): void {
  for (let at = column; at < cells.length; at += width) target[row++] = cells[at];
}

/** Claims and parses blocks of a job, one at a time. */
export class Filler {
  readonly result: Filled;
  private readonly bytes: Buffer;
  private readonly kinds: Uint8Array;

  constructor(private readonly job: FillJob) {
    const { bytes, targets } = job;
    this.bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    this.kinds = Uint8Array.from(targets, kindOf);
    this.result = { blocks: [], levels: targets.map(() => []) };
  }

  /** False when there is nothing more for this thread to do. */
  next(): boolean {
    const { blocks, claimed } = this.job;
    const index = Atomics.add(claimed, 0, 1);
    if (index >= blocks.length) return false;
    const block: FilledBlock = { index, rows: 0, repeatedHeaders: 0, textual: new Set() };
    const scan = this.scanRegular(blocks[index]);
    if (scan) this.fill(block, scan);
    else this.fillIrregular(block);
    this.result.blocks.push(block);
    return !block.fault;
  }

  /** Undefined unless all that the block holds is sure to be rows of the table. */
  private scanRegular({ start, end, lines }: Block): Scan | undefined {
    const { body, mark = "." } = this.job;
    const text = this.bytes.subarray(start, end);
    if (body.dialect.backslashes && text.includes(BACKSLASH)) return undefined;
    const scan = scanRows(text, lines, this.kinds, body.dialect, mark);
    return !scan || scan.mayHaveBlanks || this.mayHaveHeader(scan) || this.findAmbiguous(scan) ? undefined : scan;
  }

  /** Whether each column has what a header would, though perhaps not in one row. */
  private mayHaveHeader(scan: Scan): boolean {
    const { mark, header, numeric } = this.job;
    const named = columnsWith(scan, ({ text, column }) => (header ? text.trim() === header[column] : isName(text)));
    const mayBeNamed = (column: number): boolean => named.has(column) || this.kinds[column] === CellKind.skipped;
    if (!header) return numeric?.every(mayBeNamed) ?? false;
    return header.every((name, column) => mayBeNamed(column) || hasNumber(scan, column, localNumber(name, mark)));
  }

  /** Sorts out the lines that are not rows, up to the first that is at fault, and scans the others. */
  private fillIrregular(block: FilledBlock): void {
    const { blocks, body, mark = ".", header, numeric } = this.job;
    const { start, end, firstLine } = blocks[block.index];
    const { records, linesBefore } = splitRecords(this.bytes.toString("utf8", start, end), body.dialect);
    const width = this.kinds.length;
    const kept: number[] = [];
    let fault: string | undefined;
    for (const [index, record] of records.entries()) {
      if (isBlank(record)) continue;
      if (record.length < width || !isBlank(record.slice(width))) {
        const remedy =
          record.length < width ? "complete or remove it" : "put quotes around values that hold the delimiter";
        fault = `the row has ${record.length} values where the table has ${width} columns; ${remedy}`;
      } else if (numeric?.every((column) => isName(record[column]))) {
        fault = "this looks like the header, but rows stand above it; move it to the top of the file";
      } else if (header && isHeader(record, header)) block.repeatedHeaders++;
      else kept.push(index);
      if (!fault) continue;
      block.fault = `line ${firstLine + linesBefore(index)}: ${fault}`;
      break;
    }
    const text = Buffer.from(kept.map((index) => tidyLine(records[index].slice(0, width))).join(""));
    const scan = scanRows(text, kept.length, this.kinds, TIDY, mark) as Scan;
    const unclear = this.findAmbiguous(scan);
    if (unclear) {
      block.fault = `line ${firstLine + linesBefore(kept[unclear.firstRow])}: the comma in "${unclear.text.trim()}" could mark a fraction or thousands; save the file with decimal points and no thousands separators`;
    }
    this.fill(block, scan);
  }

  private isNumber({ column }: Word): boolean {
    return this.kinds[column] === CellKind.number;
  }

  private findAmbiguous({ words }: Scan): Word | undefined {
    return words.find((word) => this.isNumber(word) && isAmbiguous(word.text.trim(), this.job.mark));
  }

  private fill(block: FilledBlock, scan: Scan): void {
    const { targets, firstRows } = this.job;
    scan.placeWords(
      scan.words.map((word) =>
        this.isNumber(word) ? this.unusualNumber(word, block) : this.result.levels[word.column].push(word.text) - 1,
      ),
    );
    block.rows = scan.rows;
    targets.forEach((target, column) => {
      if (target) copyColumn(scan.cells, column, targets.length, target, firstRows[block.index]);
    });
  }

  private unusualNumber({ text, column }: Word, block: FilledBlock): number {
    const { mark } = this.job;
    const cell = text.trim();
    const plain = mark === "," ? undefined : localNumber(cell, mark);
    const grouped = plain === undefined ? groupedNumber(cell, mark) : undefined;
    if (grouped !== undefined) block.grouped ??= cell;
    const value = plain ?? grouped ?? localNumber(cell, mark);
    if (value === undefined) block.textual.add(column);
    return value ?? Number.NaN;
  }
}
