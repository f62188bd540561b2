import { sharedArray } from "./arrays.ts";
import { type Cell, formatNumber, isMissing, parseNumber } from "./cells.ts";
import { asText, Levels } from "./columns.ts";
import { identifierKind } from "./identifiers.ts";
import type { Column } from "./table.ts";

/** Above this, 32 bits cannot tell neighbouring whole numbers apart. */
const FLOAT32_EXACT = 2 ** 24;

/** Consecutive rows. */
export interface Stretch {
  readonly values: Float64Array | readonly Cell[];
  /** Each row's place in `values`, or -1 if it has no value. Without these, `values` are the rows. */
  readonly places?: Int32Array;
}

function pick(values: Float64Array, places: Int32Array, missing: number, into: GrowingColumn["cells"]): void {
  for (let row = 0; row < places.length; row++) {
    // One expression for both would put every value on the heap.
    if (places[row] < 0) into[row] = missing;
    else into[row] = values[places[row]];
  }
}

/** Missing values stay so. */
function recode(codes: Int32Array, newCodes: Int32Array): void {
  for (let row = 0; row < codes.length; row++) if (codes[row] >= 0) codes[row] = newCodes[codes[row]];
}

const changesNothing = (newCodes: Int32Array): boolean => newCodes.every((newCode, code) => newCode === code);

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
  private levels = new Levels();
  /** Many stretches may share a dictionary. */
  private coded?: { values: Stretch["values"]; codes: Float64Array };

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

  /** Returns the row after the last. */
  putStretch(firstRow: number, { values, places }: Stretch): number {
    const held = this.asHeld(values);
    const { length } = places ?? values;
    if (held && places) pick(held, places, this.missing, this.cells.subarray(firstRow));
    else if (held) this.cells.set(held, firstRow);
    else for (let at = 0; at < length; at++) this.put(firstRow + at, values[places?.[at] ?? at] ?? Number.NaN);
    return firstRow + length;
  }

  /** Turns codes that one thread wrote for its own list of cells into this column's. */
  adoptCodes(cells: readonly string[], ranges: readonly (readonly [number, number])[]): void {
    const adopted = Int32Array.from(cells, (cell) => this.code(cell));
    if (changesNothing(adopted)) return;
    for (const [start, end] of ranges) recode((this.cells as Int32Array).subarray(start, end), adopted);
  }

  /** Levels are numbered in order of appearance, whichever thread met them first. */
  finish(rows: number): Column {
    const { name } = this;
    if (!(this.cells instanceof Int32Array)) return { type: "number", name, values: this.cells.subarray(0, rows) };
    const codes = this.cells.subarray(0, rows);
    const order = orderOfAppearance(codes, this.levels.values.length);
    const levels = new Array<string>(order.reduce((count, place) => Math.max(count, place + 1), 0));
    order.forEach((place, code) => {
      if (place >= 0) levels[place] = this.levels.values[code];
    });
    if (!changesNothing(order)) recode(codes, order);
    return { type: "text", name, codes, levels };
  }

  private get missing(): number {
    return this.cells instanceof Int32Array ? -1 : Number.NaN;
  }

  /** Undefined where a number column is given text, which may turn it into a text column on the way. */
  private asHeld(values: Stretch["values"]): Float64Array | undefined {
    if (!(this.cells instanceof Int32Array)) return values instanceof Float64Array ? values : undefined;
    if (this.coded?.values !== values)
      this.coded = { values, codes: Float64Array.from(values, (cell: Cell) => this.code(cell)) };
    return this.coded.codes;
  }

  private code(cell: Cell): number {
    const text = typeof cell === "number" ? formatNumber(cell) : cell.trim();
    const known = this.levels.find(text);
    if (known !== undefined) return known;
    // A copy, since a slice of the file's text would keep all of that text in memory.
    return isMissing(text) ? -1 : this.levels.code(` ${text}`.slice(1));
  }
}
