import { InputError } from "../../core/errors.ts";
import type { NeuralPredictor } from "../../model/neural/neural.predictor.ts";
import type { TrainingSet } from "../learner.ts";
import type { TrainingSettings } from "./parameters.ts";

/** Weights start near 1. */
const HUGE_WEIGHT = 100;

export function divergence(symptom: string, { rate, scaling }: TrainingSettings): InputError {
  const remedy = `a rate below ${rate}${scaling === "robust" ? "" : " or scaling=robust"}`;
  return new InputError(`training diverged: ${symptom}; try ${remedy}`);
}

/**
 * Adam's steps are bounded, so divergence seldom reaches NaN. It shows as a loss far above that of a blank network or,
 * since the margin and Dice losses are bounded too, as huge weights that gained little on it.
 */
export function checkConverged(
  loss: number,
  blankLoss: number,
  weights: Float32Array,
  settings: TrainingSettings,
): void {
  const largest = weights.reduce((most, weight) => Math.max(most, Math.abs(weight)), 0);
  if (!Number.isFinite(loss + largest)) throw divergence("the weights overflowed", settings);
  if (loss > blankLoss * (largest > HUGE_WEIGHT ? 0.5 : 2)) {
    const symptom = `the loss ended at ${loss.toPrecision(3)}, where guessing gives ${blankLoss.toPrecision(3)}`;
    throw divergence(symptom, settings);
  }
}

function rowsDiffer(values: ArrayLike<number>, width: number): boolean {
  for (let at = width; at < values.length; at++) if (values[at] !== values[at - width]) return true;
  return false;
}

/** Steps that are too long can switch off a whole layer for good. The loss then looks calm, but no input matters. */
export function checkAlive(predictor: NeuralPredictor, probe: TrainingSet, settings: TrainingSettings): void {
  const { features, labels, classCount } = probe;
  const { scaler } = predictor;
  if (rowsDiffer(predictor.predict(features), classCount) || !rowsDiffer(labels, 1)) return;
  if (rowsDiffer(scaler.transform(features), scaler.width)) throw divergence("all rows get the same scores", settings);
}
