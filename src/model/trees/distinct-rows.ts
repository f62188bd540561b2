import { mix32 } from "../../core/random.ts";

export interface DistinctRows {
  /** The first row of each set of equal rows, ascending. */
  readonly firsts: Int32Array;
  /** For each row, the index of its set in `firsts`. */
  readonly groups: Int32Array;
}

function absorb(hashes: Int32Array, a: Uint8Array, b = a, c = a, d = a): void {
  for (let row = 0; row < a.length; row++) {
    const word = a[row] | (b[row] << 8) | (c[row] << 16) | (d[row] << 24);
    const low = Math.imul(hashes[2 * row] ^ word, 0x9e3779b1);
    const high = Math.imul(hashes[2 * row + 1] + word, 0x85ebca6b);
    hashes[2 * row] = low ^ (low >>> 15);
    hashes[2 * row + 1] = (high ^ (high >>> 13)) + low;
  }
}

/** Finds the rows with equal bins, and equal labels if given, by a 64-bit hash. */
export function distinctRows(columns: readonly Uint8Array[], rows: number, labels?: Int32Array): DistinctRows {
  const hashes = new Int32Array(2 * rows);
  if (labels) for (let row = 0; row < rows; row++) hashes[2 * row] = mix32(labels[row]);
  for (let at = 0; at < columns.length; at += 4) {
    absorb(hashes, columns[at], columns[at + 1], columns[at + 2], columns[at + 3]);
  }
  return groupByHash(hashes, rows);
}

function groupByHash(hashes: Int32Array, rows: number): DistinctRows {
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

/** `into` may be `source` if `rows` ascend. */
export function gatherBytes(source: Uint8Array, rows: Int32Array, into: Uint8Array): Uint8Array {
  for (let at = 0; at < rows.length; at++) into[at] = source[rows[at]];
  return into.subarray(0, rows.length);
}
