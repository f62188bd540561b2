import { Allocator } from "../../wasm/allocator.ts";
import { takeEach } from "../../wasm/globals.ts";
import { loadKernel } from "../../wasm/load.ts";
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
const TABLE_FLOATS = 256;
const EVERY_BIN = new Int32Array(SET_WORDS).fill(-1);

interface BinKernel {
  binQuantities(table: number, splits: number, values: number, count: number, bins: number): void;
}

function loadBinKernel() {
  const allocator = new Allocator();
  const sizes = { table: 4 * TABLE_FLOATS, splits: 4 * SET_WORDS, chunk: 4 * CHUNK_ROWS, bins: CHUNK_ROWS };
  const at = takeEach(allocator, sizes);
  const memory = allocator.createMemory("binning");
  return {
    ...loadKernel<BinKernel>("bins", memory),
    at,
    table: new Float32Array(memory.buffer, at.table, TABLE_FLOATS),
    splits: new Int32Array(memory.buffer, at.splits, SET_WORDS),
    chunk: new Float32Array(memory.buffer, at.chunk, CHUNK_ROWS),
    bins: new Uint8Array(memory.buffer, at.bins, CHUNK_ROWS),
  };
}

let kernel: ReturnType<typeof loadBinKernel> | undefined;

function binQuantities(values: Float32Array, thresholds: Float32Array, splits: Int32Array, into: Uint8Array): void {
  kernel ??= loadBinKernel();
  const { at, table, chunk, bins } = kernel;
  table.fill(Infinity, thresholds.length).set(thresholds);
  kernel.splits.set(splits);
  for (let start = 0; start < values.length; start += CHUNK_ROWS) {
    const part = values.length > CHUNK_ROWS ? values.subarray(start, start + CHUNK_ROWS) : values;
    chunk.set(part);
    kernel.binQuantities(at.table, at.splits, at.chunk, part.length, at.bins);
    into.set(bins.subarray(0, part.length), start);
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

/** Given the `splits` of some trees, it may merge the bins that those never tell apart, which is much less work. */
export function binFeatures({ rows, columns }: Features, bins: readonly FeatureBins[], splits?: Int32Array) {
  const all = new ArrayBuffer(rows * columns.length);
  return columns.map((column, feature): Uint8Array => {
    const binned = new Uint8Array(all, feature * rows, rows);
    const own = splits?.subarray(feature * SET_WORDS, (feature + 1) * SET_WORDS) ?? EVERY_BIN;
    if (!own.some(Boolean)) return binned;
    const { thresholds, categories } = bins[feature];
    if (thresholds) binQuantities(column, thresholds, own, binned);
    else binCategories(column, categories, binned);
    return binned;
  });
}
