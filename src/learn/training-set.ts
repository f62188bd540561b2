import type { SplitOptions } from "../metrics/splits.ts";
import { featureColumns, featureRows } from "../model/features.ts";
import { gather } from "../table/arrays.ts";
import type { TrainingSet } from "./learner.ts";

/** A copy of the given rows, in that order, in shared memory. */
export function trainingRows(data: TrainingSet, rows: ArrayLike<number>): TrainingSet {
  return {
    ...data,
    features: featureRows(data.features, rows),
    labels: gather(data.labels, rows),
    weights: data.weights && gather(data.weights, rows),
    groups: data.groups && gather(data.groups, rows),
  };
}

/** A view of the given features, in that order. */
export function trainingColumns(data: TrainingSet, indices: ArrayLike<number>): TrainingSet {
  return { ...data, features: featureColumns(data.features, indices) };
}

/** The total weight of each class. */
export function classWeights({
  labels,
  weights,
  classCount,
}: Pick<TrainingSet, "labels" | "weights" | "classCount">): Float64Array {
  const totals = new Float64Array(classCount);
  for (let row = 0; row < labels.length; row++) totals[labels[row]] += weights ? weights[row] : 1;
  return totals;
}

/** How a learner splits its own rows: the data's groups, where it has any, overrule `options`. */
export function keepingGroups({ groups }: TrainingSet, options: SplitOptions): SplitOptions {
  return groups ? { ...options, mode: "grouped", keys: groups } : options;
}
