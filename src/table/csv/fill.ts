import { parseNumber } from "../cells.ts";
import { listTexts, type Texts, textAt, textCount } from "../texts.ts";
import type { Block, Body } from "./blocks.ts";
import { type DecimalMark, groupedNumber, isAmbiguous, localNumber } from "./numbers.ts";
import { CellKind, type Scan, scanRows, type Words } from "./scan.ts";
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
  /** By text column, the cells that its rows hold places among. One may have several places. */
  readonly texts: Map<number, Texts>;
  /** Number columns in which it has text. */
  readonly textual: Set<number>;
  /** The first number that was read with thousands set apart. */
  grouped?: string;
  fault?: string;
}

/** A cell of a number column that is not a plain number. */
interface OddCell {
  readonly text: string;
  readonly column: number;
  /** Among its column's words. */
  readonly place: number;
  readonly firstRow: number;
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

/** Whether a column has a word that holds `part` and passes `test`. */
function hasWord({ words }: Scan, column: number, part: string, test: (word: string) => boolean): boolean {
  const texts = words.get(column)?.texts;
  if (!texts?.joined.includes(part)) return false;
  for (let place = 0; place < textCount(texts); place++) if (test(textAt(texts, place))) return true;
  return false;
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
  readonly filled: FilledBlock[] = [];
  private readonly bytes: Buffer;
  private readonly kinds: Uint8Array;

  constructor(private readonly job: FillJob) {
    const { bytes, targets } = job;
    this.bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    this.kinds = Uint8Array.from(targets, kindOf);
  }

  /** False when there is nothing more for this thread to do. */
  next(): boolean {
    const { blocks, claimed } = this.job;
    const index = Atomics.add(claimed, 0, 1);
    if (index >= blocks.length) return false;
    const block: FilledBlock = { index, rows: 0, repeatedHeaders: 0, texts: new Map(), textual: new Set() };
    const scan = this.scanRegular(blocks[index]);
    if (scan) this.fill(block, scan);
    else this.fillIrregular(block);
    this.filled.push(block);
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
    const isSkipped = (column: number): boolean => this.kinds[column] === CellKind.skipped;
    if (!header) return numeric?.every((column) => isSkipped(column) || hasWord(scan, column, "", isName)) ?? false;
    const hasAll = (matches: (word: string, name: string) => boolean): boolean =>
      header.every(
        (name, column) =>
          isSkipped(column) ||
          hasWord(scan, column, name, (word) => matches(word, name)) ||
          hasNumber(scan, column, localNumber(name, mark)),
      );
    // The first test needs no word to be looked at, and nearly always fails.
    return hasAll(() => true) && hasAll((word, name) => word.trim() === name);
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
      block.fault = `line ${firstLine + linesBefore(kept[unclear.firstRow])}: the comma in "${unclear.text}" could mark a fraction or thousands; save the file with decimal points and no thousands separators`;
    }
    this.fill(block, scan);
  }

  /** In order of appearance. */
  private oddCells({ words }: Scan): OddCell[] {
    const cells: OddCell[] = [];
    for (const [column, { texts, firstRows }] of words) {
      if (this.kinds[column] !== CellKind.number) continue;
      listTexts(texts).forEach((text, place) => {
        cells.push({ text: text.trim(), column, place, firstRow: firstRows[place] });
      });
    }
    return cells.sort((a, b) => a.firstRow - b.firstRow);
  }

  private findAmbiguous(scan: Scan): OddCell | undefined {
    return this.oddCells(scan).find(({ text }) => isAmbiguous(text, this.job.mark));
  }

  private fill(block: FilledBlock, scan: Scan): void {
    const { targets, firstRows } = this.job;
    for (const cell of this.oddCells(scan))
      (scan.words.get(cell.column) as Words).values[cell.place] = this.unusualNumber(cell, block);
    for (const [column, { texts }] of scan.words)
      if (this.kinds[column] === CellKind.text) block.texts.set(column, texts);
    scan.placeWords();
    block.rows = scan.rows;
    targets.forEach((target, column) => {
      if (target) copyColumn(scan.cells, column, targets.length, target, firstRows[block.index]);
    });
  }

  private unusualNumber({ text: cell, column }: OddCell, block: FilledBlock): number {
    const { mark } = this.job;
    const plain = mark === "," ? undefined : localNumber(cell, mark);
    const grouped = plain === undefined ? groupedNumber(cell, mark) : undefined;
    if (grouped !== undefined) block.grouped ??= cell;
    const value = plain ?? grouped ?? localNumber(cell, mark);
    if (value === undefined) block.textual.add(column);
    return value ?? Number.NaN;
  }
}
