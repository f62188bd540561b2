import { gather } from "../table/arrays.ts";
import type { Features } from "./predictor.ts";

/** A copy of the given rows, in that order, in shared memory. */
export function featureRows(features: Features, rows: ArrayLike<number>): Features {
  return { ...features, rows: rows.length, columns: features.columns.map((column) => gather(column, rows)) };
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
