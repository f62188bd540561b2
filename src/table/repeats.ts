import { mix32 } from "../core/random.ts";

export interface RowGroups {
  /** Equal rows share a number; numbers rise in order of appearance. */
  readonly groups: Int32Array;
  readonly count: number;
}

const NAN_BITS = 0x7fc00000;
/** Rows hashed together, few enough that their hashes stay in cache from column to column. */
const BLOCK_ROWS = 4096;

function absorb(hashes: Int32Array, column: Float32Array, start: number, end: number, multiplier: number): void {
  const bits = new Int32Array(column.buffer, column.byteOffset, column.length);
  for (let row = start; row < end; row++) {
    const magnitude = bits[row] & 0x7fffffff;
    // Zero has two bit patterns and NaN has many.
    const word = magnitude === 0 ? 0 : magnitude > 0x7f800000 ? NAN_BITS : bits[row];
    const mixed = Math.imul(hashes[row] ^ word ^ (word >>> 15), multiplier);
    hashes[row] = mixed ^ (mixed >>> 16);
  }
}

/** A 32-bit hash of each row. Model files hold these, so the default `multiplier` and the mixing must never change. */
export function rowHashes(columns: readonly Float32Array[], rows: number, multiplier = 0x9e3779b1): Int32Array {
  const hashes = new Int32Array(rows).fill(1);
  for (let start = 0; start < rows; start += BLOCK_ROWS) {
    const end = Math.min(rows, start + BLOCK_ROWS);
    for (const column of columns) absorb(hashes, column, start, end, multiplier | 0);
  }
  return hashes;
}

/** Finds the rows that are equal in every column, by two independent hashes. */
export function rowGroups(columns: readonly Float32Array[], rows: number): RowGroups {
  const [low, high] = [rowHashes(columns, rows), rowHashes(columns, rows, 0x85ebca6b)];
  const mask = 2 ** (33 - Math.clz32(rows)) - 1;
  const slots = new Int32Array(mask + 1).fill(-1);
  const groups = new Int32Array(rows);
  let count = 0;
  for (let row = 0; row < rows; row++) {
    let slot = mix32(low[row]) & mask;
    while (slots[slot] >= 0 && (low[slots[slot]] !== low[row] || high[slots[slot]] !== high[row]))
      slot = (slot + 1) & mask;
    if (slots[slot] < 0) slots[slot] = row;
    groups[row] = slots[slot] === row ? count++ : groups[slots[slot]];
  }
  return { groups, count };
}
