import { Random } from "../core/random.ts";
import { countCodes, rowIndices } from "../table/arrays.ts";
import type { Truth } from "./scores.ts";

/** A sample leaves each class this many rows, if it has them. */
const LEAST_CLASS_ROWS = 50;

/** A generator stands in for a seed when several samples draw on one. */
type Seed = number | Random;

/** Random rows, ascending, with at most `quotas[label]` of each class. */
export function sampleClasses({ labels }: Truth, quotas: ArrayLike<number>, seed: Seed): Int32Array {
  const left = Float64Array.from(quotas);
  return (seed instanceof Random ? seed : new Random(seed))
    .shuffle(rowIndices(labels.length))
    .filter((row) => left[labels[row]]-- >= 1)
    .sort();
}

/** About `count` random rows, ascending, in the classes' own shares, except that no class is thinned below 50 rows. */
export function sampleRows(truth: Truth, count: number, seed: Seed): Int32Array {
  const quotaOf = (rows: number): number =>
    Math.max(LEAST_CLASS_ROWS, Math.round((rows * count) / truth.labels.length));
  return sampleClasses(truth, Array.from(countCodes(truth.labels, truth.classCount), quotaOf), seed);
}
