import type { RunOptions } from "../core/run-options.ts";
import type { Table } from "../table/table.ts";
import { encodeTable } from "./encoding.ts";
import type { Model } from "./model.ts";
import type { Features } from "./predictor.ts";
import { requireSameMeaning, type TableOrigin } from "./table-fit.ts";

export interface Predictions {
  readonly classes: readonly string[];
  /** For each row, the index of its class: the likeliest, or the one that the model's threshold gives. */
  readonly predicted: Int32Array;
  /** For each row, the probability of that class. */
  readonly scores: Float32Array;
  /** One probability for each class, row after row. */
  readonly probabilities: Float32Array;
  /** For each row, one minus the probability of the normal class, if the model has one. */
  readonly attackScores?: Float32Array;
}

export type Decider = Pick<Model, "classes" | "normalClass" | "threshold">;
export interface PredictOptions extends RunOptions, TableOrigin {}

/** The likeliest class of each row, other than `barred`; the first wins a tie. */
export function likeliestClasses(probabilities: Float32Array, classCount: number, barred = -1): Int32Array {
  const predicted = new Int32Array(probabilities.length / classCount);
  for (let row = 0, start = 0; row < predicted.length; row++, start += classCount) {
    let best = barred === 0 ? 1 : 0;
    for (let other = 1; other < classCount; other++) {
      if (other !== barred && probabilities[start + other] > probabilities[start + best]) best = other;
    }
    predicted[row] = best;
  }
  return predicted;
}

export function attackScores(probabilities: Float32Array, classCount: number, normalClass: number): Float32Array {
  const scores = new Float32Array(probabilities.length / classCount);
  for (let row = 0; row < scores.length; row++) scores[row] = 1 - probabilities[row * classCount + normalClass];
  return scores;
}

/** Each row's class. With a threshold, a row that passes it gets its likeliest attack class, and any other is normal. */
export function decideClasses({ classes, normalClass, threshold }: Decider, probabilities: Float32Array): Int32Array {
  if (!threshold || normalClass === undefined) return likeliestClasses(probabilities, classes.length);
  const normal = classes.indexOf(normalClass);
  const scores = attackScores(probabilities, classes.length, normal);
  const attacks = likeliestClasses(probabilities, classes.length, normal);
  return attacks.map((attack, row) => (scores[row] > threshold.attackScore ? attack : normal));
}

export function predictionsOf(model: Decider, probabilities: Float32Array): Predictions {
  const { classes, normalClass } = model;
  const predicted = decideClasses(model, probabilities);
  const scores = new Float32Array(predicted.length);
  for (let row = 0; row < scores.length; row++) scores[row] = probabilities[row * classes.length + predicted[row]];
  if (normalClass === undefined) return { classes, predicted, scores, probabilities };
  const attack = attackScores(probabilities, classes.length, classes.indexOf(normalClass));
  return { classes, predicted, scores, probabilities, attackScores: attack };
}

/** A table's rows as the model's predictor takes them, if they mean what its training rows did. */
export function featuresFor(model: Model, table: Table, options: PredictOptions): Features {
  requireSameMeaning(model, table, options);
  return encodeTable(model.columns, table, options);
}

export function predictTable(model: Model, table: Table, options: PredictOptions = {}): Predictions {
  const features = featuresFor(model, table, options);
  return predictionsOf(model, table.rows > 0 ? model.predictor.predict(features) : new Float32Array());
}
