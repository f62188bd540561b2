import { sharedArray } from "./arrays.ts";
import { type Cell, formatNumber, parseNumber } from "./cells.ts";
import { asText } from "./columns.ts";
import { identifierKind } from "./identifiers.ts";
import type { Column } from "./table.ts";
import { TextLevels } from "./text-levels.ts";
import { joinTexts, type Texts } from "./texts.ts";

/** Above this, 32 bits cannot tell neighbouring whole numbers apart. */
const FLOAT32_EXACT = 2 ** 24;

/** The first cells of a column. */
export type Sample = Float64Array | readonly Cell[];

/** Missing values stay so. */
function recode(codes: Int32Array, newCodes: Int32Array): void {
  for (let row = 0; row < codes.length; row++) if (codes[row] >= 0) codes[row] = newCodes[codes[row]];
}

/** Whether all of `size` codes appear, each only after those below it. */
function appearInOrder(codes: Int32Array, size: number): boolean {
  let seen = 0;
  for (let row = 0; row < codes.length && seen < size && codes[row] <= seen; row++) if (codes[row] === seen) seen++;
  return seen === size;
}

/** For each of `size` codes, how many others appear before it, or -1 if it never does. */
function orderOfAppearance(codes: Int32Array, size: number): Int32Array {
  const order = new Int32Array(size).fill(-1);
  for (let row = 0, seen = 0; row < codes.length && seen < size; row++) {
    if (codes[row] >= 0 && order[codes[row]] < 0) order[codes[row]] = seen++;
  }
  return order;
}

/** A column that is still being read. It holds numbers until it meets text. */
export class GrowingColumn {
  cells: Float32Array | Float64Array | Int32Array;
  private readonly levels = new TextLevels();

  constructor(
    readonly name: string,
    sample: Sample,
    capacity: number,
  ) {
    const numberIn = (cell: Cell) => (typeof cell === "number" ? cell : parseNumber(cell));
    const isLarge = (cell: Cell): boolean => Math.abs(numberIn(cell) ?? 0) > FLOAT32_EXACT;
    const hasText = Array.isArray(sample) && sample.some((cell) => numberIn(cell) === undefined);
    const alwaysLarge = sample.length > 0 && sample.every(isLarge);
    if (hasText) this.cells = sharedArray(Int32Array, capacity);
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
    this.adoptCodes(joinTexts(levels), 0, rows);
  }

  clear(start: number, end: number): void {
    if (end === start + 1) this.cells[start] = this.missing;
    else this.cells.fill(this.missing, start, end);
  }

  /** Rows must be put in order. */
  put(row: number, cell: Cell): void {
    if (this.cells instanceof Int32Array) {
      this.cells[row] = this.code(cell);
      return;
    }
    const value = typeof cell === "number" ? cell : parseNumber(cell);
    if (value !== undefined) this.cells[row] = value;
    else {
      this.becomeText(row);
      this.put(row, cell);
    }
  }

  /** What stands for each of `values` in a text column. */
  codesOf(values: Sample | Texts): Int32Array {
    return "joined" in values ? this.levels.codeAll(values) : Int32Array.from(values, (cell: Cell) => this.code(cell));
  }

  /** Turns the places among `texts` that some rows hold into this column's codes. */
  adoptCodes(texts: Texts, start: number, end: number): void {
    recode((this.cells as Int32Array).subarray(start, end), this.codesOf(texts));
  }

  /** Levels are numbered in order of appearance, which need not be that of a file's dictionary. */
  finish(rows: number): Column {
    const { name } = this;
    if (!(this.cells instanceof Int32Array)) return { type: "number", name, values: this.cells.subarray(0, rows) };
    const codes = this.cells.subarray(0, rows);
    const { values } = this.levels;
    if (appearInOrder(codes, values.length)) return { type: "text", name, codes, levels: values };
    const order = orderOfAppearance(codes, values.length);
    const levels = new Array<string>(order.reduce((count, place) => Math.max(count, place + 1), 0));
    order.forEach((place, code) => {
      if (place >= 0) levels[place] = values[code];
    });
    recode(codes, order);
    return { type: "text", name, codes, levels };
  }

  get missing(): number {
    return this.cells instanceof Int32Array ? -1 : Number.NaN;
  }

  private code(cell: Cell): number {
    return this.levels.code(typeof cell === "number" ? formatNumber(cell) : cell);
  }
}
