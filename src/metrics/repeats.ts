import { mix32 } from "../core/random.ts";
import type { Features } from "../model/predictor.ts";

const MISSING_BITS = 0x7fc00000;

/** Two independent 32-bit hashes of each row, side by side. */
function hashRows({ rows, columns }: Features): Int32Array {
  const hashes = new Int32Array(2 * rows);
  for (const column of columns) {
    const bits = new Int32Array(column.buffer, column.byteOffset, rows);
    for (let row = 0; row < rows; row++) {
      const value = column[row];
      const word = value === 0 ? 0 : Number.isNaN(value) ? MISSING_BITS : bits[row];
      hashes[2 * row] = mix32(hashes[2 * row] ^ word) + 1;
      hashes[2 * row + 1] = mix32(Math.imul(hashes[2 * row + 1], 0x9e3779b1) + word) + 1;
    }
  }
  return hashes;
}

/** For each row, the index of the first row with the same features: its own, unless it is a repeat. */
export function firstOccurrences(features: Features): Int32Array {
  const hashes = hashRows(features);
  const mask = 2 ** Math.ceil(Math.log2(2 * features.rows + 1)) - 1;
  const slots = new Int32Array(mask + 1).fill(-1);
  return new Int32Array(features.rows).map((_, row) => {
    for (let slot = hashes[2 * row] & mask; ; slot = (slot + 1) & mask) {
      if (slots[slot] < 0) slots[slot] = row;
      const first = slots[slot];
      if (hashes[2 * first] === hashes[2 * row] && hashes[2 * first + 1] === hashes[2 * row + 1]) return first;
    }
  });
}
