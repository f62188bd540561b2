import { SECRET_SEED } from "../../../core/random.ts";
import { GROUP_ROWS } from "../row-encoder.ts";

const BUCKET_BITS = Math.log2(4 * GROUP_ROWS);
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
  readonly codes = new Int32Array(GROUP_ROWS);
  private readonly entries = new Float64Array(GROUP_ROWS);
  private readonly entryWords = new Int32Array(this.entries.buffer);
  /** Open addressing over code + 1. */
  private readonly buckets = new Uint16Array(1 << BUCKET_BITS);

  /** Returns how many of the values are not NaN. */
  fill(values: Float64Array): number {
    const { codes, entries, entryWords: words, buckets } = this;
    const mask = buckets.length - 1;
    let present = 0;
    let size = 0;
    buckets.fill(0);
    for (let row = 0; row < values.length; row++) {
      const value = values[row];
      if (Number.isNaN(value)) continue;
      // The next free entry shows the value's bits. Adding zero gives both zeros the same ones.
      entries[size] = value + 0;
      const hash = Math.imul(Math.imul(words[2 * size], MULTIPLIER) ^ words[2 * size + 1], MULTIPLIER);
      let bucket = Math.imul(hash ^ (hash >>> 16), GOLDEN) >>> (32 - BUCKET_BITS);
      while (buckets[bucket] !== 0 && entries[buckets[bucket] - 1] !== value) bucket = (bucket + 1) & mask;
      if (buckets[bucket] === 0) buckets[bucket] = ++size;
      codes[present++] = buckets[bucket] - 1;
    }
    this.size = size;
    this.findExtremes();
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

  private findExtremes(): void {
    const { entries, size } = this;
    let min = Infinity;
    let max = -Infinity;
    for (let code = 0; code < size; code++) {
      if (entries[code] < min) min = entries[code];
      if (entries[code] > max) max = entries[code];
    }
    this.min = min;
    this.max = max;
  }
}
