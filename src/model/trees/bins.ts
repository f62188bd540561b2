import { rowIndices } from "../../table/arrays.ts";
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
  for (let high = edges.length; bin < high; ) {
    const middle = (bin + high) >>> 1;
    if (edges[middle] < value) bin = middle + 1;
    else high = middle;
  }
  return (thresholds ? Number.isNaN(value) : edges[bin] !== value) ? MISSING_BIN : bin;
}

const CHUNK_ROWS = 4096;
/** The kernel's memory: a feature's thresholds, a chunk of its values, their bins, and the splits of all features. */
const [THRESHOLDS, VALUES, BINS, SPLITS] = [0, 1024, 1024 + 4 * CHUNK_ROWS, 1024 + 5 * CHUNK_ROWS];

interface BinKernel {
  binQuantities(thresholds: number, known: number, splits: number, values: number, count: number, bins: number): void;
}

/** For columns of `rows` values. Valid until this thread runs another kernel. */
function quantityBinner(rows: number, splits: Int32Array) {
  const scratch = scratchMemory(SPLITS + splits.byteLength);
  const { floats, words } = scratch;
  const kernel = scratch.kernel<BinKernel>("bins");
  const bins = new Uint8Array(words.buffer, BINS, Math.min(rows, CHUNK_ROWS));
  words.set(splits, SPLITS / 4);
  return (feature: number, values: Float32Array, thresholds: Float32Array, into: Uint8Array): void => {
    floats.set(thresholds, THRESHOLDS / 4);
    for (let start = 0; start < rows; start += CHUNK_ROWS) {
      const count = Math.min(CHUNK_ROWS, rows - start);
      floats.set(count < values.length ? values.subarray(start, start + count) : values, VALUES / 4);
      kernel.binQuantities(THRESHOLDS, thresholds.length, SPLITS + 4 * SET_WORDS * feature, VALUES, count, BINS);
      into.set(count < bins.length ? bins.subarray(0, count) : bins, start);
    }
  };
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

/**
 * Given their `use` by some trees, it may merge the bins that those never tell apart, which is much less work. The
 * features that they never split are not read, and share one array of zeros.
 */
export function binFeatures({ rows, columns }: Features, bins: readonly FeatureBins[], use?: FeatureUse): Uint8Array[] {
  const used = use?.features ?? rowIndices(columns.length);
  const all = new ArrayBuffer(rows * used.length);
  const binned = new Array<Uint8Array>(columns.length).fill(new Uint8Array(rows));
  const binQuantities = quantityBinner(rows, use?.splits ?? new Int32Array(SET_WORDS * columns.length).fill(-1));
  used.forEach((feature, at) => {
    const { thresholds, categories } = bins[feature];
    binned[feature] = new Uint8Array(all, at * rows, rows);
    if (thresholds) binQuantities(feature, columns[feature], thresholds, binned[feature]);
    else binCategories(columns[feature], categories, binned[feature]);
  });
  return binned;
}
