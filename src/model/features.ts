import { copyValues, gather, sharedArray } from "../table/arrays.ts";
import { scratchMemory } from "../wasm/scratch.ts";
import type { Features } from "./predictor.ts";

interface GatherKernel {
  placesBelow(places: number, count: number, limit: number): 0 | 1;
  gatherWords(values: number, places: number, count: number, out: number): void;
}

/** The kernel needs a copy of each column, which pays where many of its rows are taken and it stays in the cache. */
const [LEAST_TAKEN, LEAST_TAKEN_SHARE, MOST_COPIED] = [256, 1 / 64, 2 ** 20];

/** Undefined if a row does not exist. */
function gatherByKernel({ rows: length, columns }: Features, rows: ArrayLike<number>): Float32Array[] | undefined {
  const [places, out] = [length, length + rows.length];
  const scratch = scratchMemory(4 * (out + rows.length));
  const kernel = scratch.kernel<GatherKernel>("gather");
  const picked = scratch.floats.subarray(out, out + rows.length);
  scratch.words.set(rows, places);
  if (!kernel.placesBelow(4 * places, rows.length, length)) return undefined;
  return columns.map((column) => {
    const taken = sharedArray(Float32Array, rows.length);
    copyValues(column.subarray(0, length), scratch.floats, 0);
    kernel.gatherWords(0, 4 * places, rows.length, 4 * out);
    copyValues(picked, taken, 0);
    return taken;
  });
}

/** A copy of the given rows, in that order, in shared memory. */
export function featureRows(features: Features, rows: ArrayLike<number>): Features {
  const many = rows.length >= Math.max(LEAST_TAKEN, features.rows * LEAST_TAKEN_SHARE);
  const fits = Math.max(features.rows, rows.length) <= MOST_COPIED;
  const columns =
    (many && fits && gatherByKernel(features, rows)) || features.columns.map((column) => gather(column, rows));
  return { ...features, rows: rows.length, columns };
}

/** A view of the rows from `start` up to `end`. */
export function featureRange(features: Features, start: number, end: number): Features {
  if (start === 0 && end >= features.rows) return features;
  const rows = Math.min(end, features.rows) - start;
  return { ...features, rows, columns: features.columns.map((column) => column.subarray(start, start + rows)) };
}

/** A view of the given features, in that order. */
export function featureColumns(features: Features, indices: ArrayLike<number>): Features {
  return {
    rows: features.rows,
    columns: Array.from(indices, (index) => features.columns[index]),
    categoryCounts: Array.from(indices, (index) => features.categoryCounts[index]),
  };
}
