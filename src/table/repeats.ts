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
  const [low, high] = [rowHashes(columns, rows), rowHashes(columns, rows, 0x85ebca6b)];
  const hashes = new Int32Array(2 * rows);
  for (let row = 0; row < rows; row++) {
    hashes[2 * row] = low[row];
    hashes[2 * row + 1] = high[row];
  }
  const { firsts, groups } = groupByHash(hashes, rows);
  return { groups, count: firsts.length };
}
