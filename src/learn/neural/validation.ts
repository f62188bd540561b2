import { holdoutSplit } from "../../metrics/splits.ts";
import { rowsWhere } from "../../table/arrays.ts";
import type { TrainingSet } from "../learner.ts";
import { keepingGroups } from "../training-set.ts";

/** With fewer rows, the validation loss is too noisy to choose an epoch by. */
const LEAST_ROWS = 30;

/**
 * Sets aside about `share` of each class. Equal rows, such as oversampled copies, are never on both sides, and rows
 * that weigh nothing are on neither.
 */
export function cutValidation(
  data: TrainingSet,
  share: number,
  seed: number,
): { training: Int32Array; validation: Int32Array } {
  const { weights, features } = data;
  const counts = (row: number): boolean => !weights || weights[row] > 0;
  if (share > 0) {
    const { train, test } = holdoutSplit(data, share, keepingGroups(data, { seed }));
    const [training, validation] = [train.filter(counts), test.filter(counts)];
    if (validation.length >= LEAST_ROWS && training.length > 0) return { training, validation };
  }
  return { training: rowsWhere(features.rows, counts), validation: new Int32Array(0) };
}
