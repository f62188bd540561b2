import { InputError } from "../../core/errors.ts";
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
