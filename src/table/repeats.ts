import { scratchMemory } from "../wasm/scratch.ts";

export interface DistinctRows {
  /** The first row of each set of equal rows, ascending. */
  readonly firsts: Int32Array;
  /** For each row, the index of its set in `firsts`. */
  readonly groups: Int32Array;
}

export interface RowGroups {
  /** Equal rows share a number; numbers rise in order of appearance. */
  readonly groups: Int32Array;
  readonly count: number;
}

interface HashKernel {
  absorb(hashes: number, values: number, count: number, multiplier: number): void;
}

/** Rows hashed together, few enough that their hashes stay in cache from column to column. */
const BLOCK_ROWS = 4096;
/** Model files hold hashes by the first, so it and the mixing must never change. */
const MULTIPLIERS = [0x9e3779b1, 0x85ebca6b];

/** For each multiplier, a 32-bit hash of each row. */
function hashRows(columns: readonly Float32Array[], rows: number, multipliers: number[]): Int32Array[] {
  // A block of values, and then one of hashes for each multiplier.
  const startOf = (index: number): number => (index + 1) * BLOCK_ROWS;
  const scratch = scratchMemory(4 * startOf(multipliers.length));
  const kernel = scratch.kernel<HashKernel>("row-hashes");
  const all = multipliers.map(() => new Int32Array(rows));
  for (let first = 0; first < rows; first += BLOCK_ROWS) {
    const count = Math.min(BLOCK_ROWS, rows - first);
    scratch.words.fill(1, startOf(0), startOf(multipliers.length));
    for (const column of columns) {
      scratch.floats.set(column.subarray(first, first + count));
      for (let at = 0; at < multipliers.length; at++) kernel.absorb(4 * startOf(at), 0, count, multipliers[at]);
    }
    for (const [at, hashes] of all.entries())
      hashes.set(scratch.words.subarray(startOf(at), startOf(at) + count), first);
  }
  return all;
}

/** A 32-bit hash of each row. */
export function rowHashes(columns: readonly Float32Array[], rows: number): Int32Array {
  return hashRows(columns, rows, MULTIPLIERS.slice(0, 1))[0];
}

/** `hashes` holds two words for each row. */
export function groupByHash(hashes: Int32Array, rows: number): DistinctRows {
  const shift = Math.clz32(rows + 1) - 1;
  const slots = new Int32Array(2 ** (32 - shift)).fill(-1);
  const firsts = new Int32Array(rows);
  const groups = new Int32Array(rows);
  let count = 0;
  for (let row = 0; row < rows; row++) {
    let slot = hashes[2 * row] >>> shift;
    let first = slots[slot];
    while (first >= 0 && (hashes[2 * first] !== hashes[2 * row] || hashes[2 * first + 1] !== hashes[2 * row + 1])) {
      slot = (slot + 1) & (slots.length - 1);
      first = slots[slot];
    }
    if (first >= 0) groups[row] = groups[first];
    else {
      slots[slot] = row;
      firsts[count] = row;
      groups[row] = count++;
    }
  }
  return { firsts: firsts.subarray(0, count), groups };
}

/** Finds the rows that are equal in every column, by two independent hashes. */
export function rowGroups(columns: readonly Float32Array[], rows: number): RowGroups {
  const [low, high] = hashRows(columns, rows, MULTIPLIERS);
  const hashes = new Int32Array(2 * rows);
  for (let row = 0; row < rows; row++) {
    hashes[2 * row] = low[row];
    hashes[2 * row + 1] = high[row];
  }
  const { firsts, groups } = groupByHash(hashes, rows);
  return { groups, count: firsts.length };
}
