import { binFeatures, type FeatureBins, MISSING_BIN } from "../../model/trees/bins.ts";
import { distinctRows, gatherBytes } from "../../model/trees/distinct-rows.ts";
import type { TrainingSet } from "../learner.ts";
import { chooseBins } from "./choose-bins.ts";

/** A training set as bytes. Rows with equal bins and label are merged into one. */
export interface BinnedSet {
  readonly rows: number;
  readonly bins: readonly FeatureBins[];
  readonly columns: readonly Uint8Array[];
  readonly labels: Int32Array;
  readonly classCount: number;
  /** How many of the original rows each row stands for, and their total weight. */
  readonly counts: Int32Array;
  readonly weights: Float32Array;
  /** For each original row, the row that stands for it. */
  readonly groups: Int32Array;
}

export function binTrainingSet(data: TrainingSet, maxBins = MISSING_BIN): BinnedSet {
  const bins = chooseBins(data, maxBins);
  const columns = binFeatures(data.features, bins);
  const { firsts, groups } = distinctRows(columns, data.features.rows, data.labels);
  return {
    rows: firsts.length,
    bins,
    columns: columns.map((column) => gatherBytes(column, firsts, column)),
    classCount: data.classCount,
    groups,
    ...mergeRows(data, groups, firsts.length),
  };
}

function mergeRows(data: TrainingSet, groups: Int32Array, rows: number) {
  const labels = new Int32Array(rows);
  const counts = new Int32Array(rows);
  const weights = new Float64Array(rows);
  for (let row = 0; row < groups.length; row++) {
    labels[groups[row]] = data.labels[row];
    counts[groups[row]]++;
    weights[groups[row]] += data.weights ? data.weights[row] : 1;
  }
  return { labels, counts, weights: new Float32Array(weights) };
}
