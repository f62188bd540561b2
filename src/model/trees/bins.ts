import { countBelow } from "../../table/arrays.ts";
import type { Features } from "../predictor.ts";

/** The bin of a missing value, and of a category that has no bin of its own. */
export const MISSING_BIN = 255;

/** How one feature's values become bytes. */
export type FeatureBins =
  /** Ascending. A value's bin is the number of thresholds below it, so `value <= thresholds[b]` means `bin <= b`. */
  | { readonly thresholds: Float32Array; readonly categories?: undefined }
  /** The category code of each bin, ascending. */
  | { readonly categories: Int32Array; readonly thresholds?: undefined };

/** Not counting the bin for missing values. */
export function binCount(bins: FeatureBins): number {
  return bins.thresholds ? bins.thresholds.length + 1 : bins.categories.length;
}

/** The bits of a float, rearranged to compare as signed integers the way the floats do. It is its own inverse. */
export function orderedBits(bits: number): number {
  return bits ^ ((bits >> 31) >>> 1);
}

export function floatBits(values: Float32Array): Int32Array {
  return new Int32Array(values.buffer, values.byteOffset, values.length);
}

/** Floats that share their first 16 bits form a bucket. Buckets ascend with their values. */
export const BUCKETS = 65_536;
export function bucketOf(bits: number): number {
  return (orderedBits(bits) >> 16) + BUCKETS / 2;
}

/** Fewer rows than this do not repay filling `firstBins`. */
const TABLE_ROWS = 512;
const firstBins = new Uint8Array(BUCKETS + 1);

function searchQuantities(values: Float32Array, thresholds: Float32Array, into: Uint8Array): void {
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    into[row] = Number.isNaN(value) ? MISSING_BIN : countBelow(thresholds, value, 0, thresholds.length);
  }
}

function fillFirstBins(thresholds: Float32Array): void {
  const bits = floatBits(thresholds);
  let start = 0;
  for (let bin = 0; bin < bits.length; bin++) {
    // A threshold of either zero is not below a value of either zero.
    const end = bucketOf(thresholds[bin] === 0 ? 0 : bits[bin]) + 1;
    firstBins.fill(bin, start, end);
    start = end;
  }
  firstBins.fill(bits.length, start);
}

/** Most buckets hold no threshold, which leaves nothing to search. */
function lookUpQuantities(values: Float32Array, thresholds: Float32Array, into: Uint8Array): void {
  const bits = floatBits(values);
  const first = firstBins;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    const bucket = bucketOf(bits[row]);
    into[row] = Number.isNaN(value) ? MISSING_BIN : countBelow(thresholds, value, first[bucket], first[bucket + 1]);
  }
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

function binColumn(values: Float32Array, bins: FeatureBins, into: Uint8Array): void {
  if (!bins.thresholds) binCategories(values, bins.categories, into);
  else if (values.length < TABLE_ROWS) searchQuantities(values, bins.thresholds, into);
  else {
    fillFirstBins(bins.thresholds);
    lookUpQuantities(values, bins.thresholds, into);
  }
}

export function binFeatures({ rows, columns }: Features, bins: readonly FeatureBins[]): Uint8Array[] {
  return columns.map((column, feature) => {
    const binned = new Uint8Array(rows);
    binColumn(column, bins[feature], binned);
    return binned;
  });
}
