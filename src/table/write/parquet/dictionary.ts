import { SECRET_SEED } from "../../../core/random.ts";
import { GROUP_ROWS } from "../row-encoder.ts";

const BUCKET_BITS = Math.log2(2 * GROUP_ROWS);
/** Secret, so that traffic cannot be made to collide. The output does not depend on it. */
const MULTIPLIER = SECRET_SEED | 1;
const GOLDEN = 0x9e3779b1;
const WORD = 2 ** 32;

/** The distinct numbers of one column of a row group, in the order that they came. One instance is refilled. */
export class Dictionary {
  size = 0;
  min = Number.NaN;
  max = Number.NaN;
  /** For each value that is not missing, its place in the dictionary. */
  readonly codes = new Uint16Array(GROUP_ROWS);
  private readonly entries = new Float64Array(GROUP_ROWS);
  private readonly entryWords = new Int32Array(this.entries.buffer);
  /** Open addressing over code + 1. */
  private readonly buckets = new Uint16Array(1 << BUCKET_BITS);

  /** Returns how many of the values are not NaN. */
  fill(values: Float64Array): number {
    const { codes } = this;
    this.size = 0;
    this.min = Infinity;
    this.max = -Infinity;
    this.buckets.fill(0);
    let present = 0;
    let last = Number.NaN;
    let code = 0;
    for (let row = 0; row < values.length; row++) {
      const value = values[row];
      if (Number.isNaN(value)) continue;
      if (value !== last) code = this.codeOf(values, row);
      last = value;
      codes[present++] = code;
    }
    return present;
  }

  /** The entries as little-endian doubles or 64-bit integers. Call it once after each `fill`. */
  takeBytes(type: "whole" | "number"): Uint8Array {
    const { entries, entryWords, size } = this;
    for (let code = 0; type === "whole" && code < size; code++) {
      const value = entries[code];
      entryWords[2 * code] = value;
      entryWords[2 * code + 1] = Math.floor(value / WORD);
    }
    return new Uint8Array(entries.buffer, 0, size * entries.BYTES_PER_ELEMENT);
  }

  private codeOf(values: Float64Array, row: number): number {
    const { entries, entryWords, buckets, size } = this;
    // Adding zero gives both zeros the same bits, and the next free entry shows them.
    const value = values[row] + 0;
    entries[size] = value;
    const hash = Math.imul(Math.imul(entryWords[2 * size], MULTIPLIER) ^ entryWords[2 * size + 1], MULTIPLIER);
    let bucket = Math.imul(hash ^ (hash >>> 16), GOLDEN) >>> (32 - BUCKET_BITS);
    for (; buckets[bucket] !== 0; bucket = (bucket + 1) & (buckets.length - 1)) {
      if (entries[buckets[bucket] - 1] === value) return buckets[bucket] - 1;
    }
    if (value < this.min) this.min = value;
    if (value > this.max) this.max = value;
    buckets[bucket] = ++this.size;
    return size;
  }
}
