import type { RunOptions } from "../core/run-options.ts";
import type { Table } from "../table/table.ts";
import { encodeTable } from "./encoding.ts";
import type { Model } from "./model.ts";

export interface Predictions {
  readonly classes: readonly string[];
  /** For each row, the index of its likeliest class. */
  readonly predicted: Int32Array;
  /** For each row, the probability of that class. */
  readonly scores: Float32Array;
  /** One probability for each class, row after row. */
  readonly probabilities: Float32Array;
}

/** The likeliest class of each row; the first wins a tie. */
export function likeliestClasses(probabilities: Float32Array, classCount: number): Int32Array {
  const predicted = new Int32Array(probabilities.length / classCount);
  for (let row = 0, start = 0; row < predicted.length; row++, start += classCount) {
    let best = 0;
    for (let other = 1; other < classCount; other++) {
      if (probabilities[start + other] > probabilities[start + best]) best = other;
    }
    predicted[row] = best;
  }
  return predicted;
}

export function predictionsOf(classes: readonly string[], probabilities: Float32Array): Predictions {
  const predicted = likeliestClasses(probabilities, classes.length);
  const scores = new Float32Array(predicted.length);
  for (let row = 0; row < scores.length; row++) scores[row] = probabilities[row * classes.length + predicted[row]];
  return { classes, predicted, scores, probabilities };
}

export function predictTable(model: Model, table: Table, options: RunOptions = {}): Predictions {
  const features = encodeTable(model.columns, table, options);
  return predictionsOf(model.classes, table.rows > 0 ? model.predictor.predict(features) : new Float32Array());
}
