import { rowIndices } from "../../table/arrays.ts";
import { Allocator } from "../../wasm/allocator.ts";
import { takeEach } from "../../wasm/globals.ts";
import { scratchMemory } from "../../wasm/scratch.ts";
import type { Features } from "../predictor.ts";

/** The bin of a missing value, and of a category that has no bin of its own. */
export const MISSING_BIN = 255;
/** A set of bins has one bit for each, the missing one included. */
export const SET_WORDS = 8;

/** How one feature's values become bytes. */
export type FeatureBins =
  /** Ascending. A value's bin is the number of thresholds below it, so `value <= thresholds[b]` means `bin <= b`. */
  | { readonly thresholds: Float32Array; readonly categories?: undefined }
  /** The category code of each bin, ascending. */
  | { readonly categories: Int32Array; readonly thresholds?: undefined };

/** What some trees ask of the features. */
export interface FeatureUse {
  /** Those that some tree splits, ascending. */
  readonly features: Int32Array;
  /** `SET_WORDS` for each feature, with a bit for each bin at which some tree splits it. */
  readonly splits: Int32Array;
}

/** Not counting the bin for missing values. */
export function binCount(bins: FeatureBins): number {
  return bins.thresholds ? bins.thresholds.length + 1 : bins.categories.length;
}

/** For one value; `binFeatures` is for many. */
export function binValue(value: number, { thresholds, categories }: FeatureBins): number {
  const edges = thresholds ?? categories;
  let bin = 0;
  // A binary search with no branch on the value, since the processor would guess half of them wrong.
  for (let left = edges.length; left > 0; left >>= 1)
    bin += ((left + 1) >> 1) * +(edges[bin + ((left - 1) >> 1)] < value);
  return (thresholds ? Number.isNaN(value) : edges[bin] !== value) ? MISSING_BIN : bin;
}

const CHUNK_ROWS = 4096;
const TABLE_FLOATS = 256;

export interface BinKernel {
  binQuantities(thresholds: number, known: number, splits: number, values: number, count: number, bins: number): void;
}

function binCategories(codes: Float32Array, categories: Int32Array, into: Uint8Array): void {
  const count = categories.length;
  if (count === 0 || categories[count - 1] === count - 1) {
    for (let row = 0; row < codes.length; row++) into[row] = codes[row] < count ? codes[row] : MISSING_BIN;
    return;
  }
  const binOf = new Map(Array.from(categories, (code, bin) => [code, bin]));
  for (let row = 0; row < codes.length; row++) into[row] = binOf.get(codes[row]) ?? MISSING_BIN;
}

/** Room for one feature's thresholds and `rows` of its values, a multiple of 16. */
export function placeBinning(space: Allocator, rows: number) {
  return takeEach(space, { thresholds: 4 * TABLE_FLOATS, values: 4 * rows });
}

/** Returns a function that writes a feature's bins at an address in a kernel's memory, which holds the `splits`. */
export function binWriter(
  buffer: ArrayBufferLike,
  kernel: BinKernel,
  at: Record<"thresholds" | "values" | "splits", number>,
) {
  const floats = new Float32Array(buffer);
  return (feature: number, { thresholds, categories }: FeatureBins, values: Float32Array, out: number): void => {
    if (thresholds) {
      floats.set(thresholds, at.thresholds / 4);
      floats.set(values, at.values / 4);
      kernel.binQuantities(
        at.thresholds,
        thresholds.length,
        at.splits + 4 * SET_WORDS * feature,
        at.values,
        values.length,
        out,
      );
    } else binCategories(values, categories, new Uint8Array(buffer, out, values.length));
  };
}

/**
 * Given their `use` by some trees, it may merge the bins that those never tell apart, which is much less work. The
 * features that they never split are not read, and share one array of zeros.
 */
export function binFeatures({ rows, columns }: Features, bins: readonly FeatureBins[], use?: FeatureUse): Uint8Array[] {
  const used = use?.features ?? rowIndices(columns.length);
  const all = new ArrayBuffer(rows * used.length);
  const binned = new Array<Uint8Array>(columns.length).fill(new Uint8Array(rows));
  const space = new Allocator();
  const at = {
    ...placeBinning(space, CHUNK_ROWS),
    ...takeEach(space, { bins: CHUNK_ROWS, splits: 4 * SET_WORDS * columns.length }),
  };
  const scratch = scratchMemory(space.take(0));
  const { buffer } = scratch.bytes;
  const splits = new Int32Array(buffer, at.splits, SET_WORDS * columns.length);
  if (use) splits.set(use.splits);
  else splits.fill(-1);
  const write = binWriter(buffer, scratch.kernel("bins"), at);
  used.forEach((feature, place) => {
    binned[feature] = new Uint8Array(all, place * rows, rows);
    for (let start = 0; start < rows; start += CHUNK_ROWS) {
      const values = columns[feature].subarray(start, Math.min(rows, start + CHUNK_ROWS));
      write(feature, bins[feature], values, at.bins);
      binned[feature].set(new Uint8Array(buffer, at.bins, values.length), start);
    }
  });
  return binned;
}
