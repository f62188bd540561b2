import { mix32 } from "../../core/random.ts";
import { type DistinctRows, groupByHash } from "../../table/repeats.ts";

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

/** `into` may be `source` if `rows` ascend. */
export function gatherBytes(source: Uint8Array, rows: Int32Array, into: Uint8Array): Uint8Array {
  for (let at = 0; at < rows.length; at++) into[at] = source[rows[at]];
  return into.subarray(0, rows.length);
}
