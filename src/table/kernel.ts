import { loadKernel } from "../wasm/load.ts";

type Address = number;

/** The functions of `assembly/table.ts`. Each may read or write up to `OVERHANG` bytes past an array. */
interface TableKernel {
  /**
   * Lists the address before the first cell, and then that of the separator after each. Returns the number of lines,
   * or -1 unless each has `width` cells and quotes stand only around whole cells, or doubled inside those. `quote` is -1
   * if there is none.
   */
  findCells(
    text: Address,
    length: number,
    delimiter: number,
    newline: number,
    quote: number,
    width: number,
    ends: Address,
  ): number;
  /**
   * Reads the first of every `width` cells, without its padding and quotes. A plain decimal goes to `numbers`, and
   * gets -1 in `places`. Any other cell, or every cell if `mark` is 0, gets its place in `texts`, which has the start,
   * end and first row of each distinct one. Returns how many those are. `slots` needs four words for each row.
   */
  readColumn(
    ends: Address,
    width: number,
    rows: number,
    quote: number,
    mark: number,
    numbers: Address,
    places: Address,
    texts: Address,
    slots: Address,
  ): number;
  /** Writes `count` values of `width` bits from Parquet's runs. Returns how many are `highest`, or a fault below 0. */
  decodeRuns(bytes: Address, length: number, width: number, count: number, highest: number, out: Address): number;
}

const OVERHANG = 16;
const PAGE_BYTES = 2 ** 16;
/** Room for the largest Parquet page and its values. */
const MOST_PAGES = 2 ** 13;

let loaded: { memory: WebAssembly.Memory; kernel: TableKernel; bytes: Buffer } | undefined;

/** The first address at which another array may start, after one that ends at `end`. */
export const addressAfter = (end: Address): Address => (end + 2 * OVERHANG) & -OVERHANG;

/**
 * This thread's kernel, with at least `size` bytes of memory. Every read on the thread shares them, so nothing may be
 * left there across an `await`.
 */
export function tableKernel(size: number): { kernel: TableKernel; bytes: Buffer } {
  if (!loaded) {
    const memory = new WebAssembly.Memory({ initial: 1, maximum: MOST_PAGES, shared: true });
    loaded = { memory, kernel: loadKernel("table", memory), bytes: Buffer.from(memory.buffer) };
  }
  const lacking = size + OVERHANG - loaded.bytes.length;
  if (lacking > 0) {
    loaded.memory.grow(Math.ceil(lacking / PAGE_BYTES));
    loaded.bytes = Buffer.from(loaded.memory.buffer);
  }
  return loaded;
}
