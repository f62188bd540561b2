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
