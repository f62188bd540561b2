import { InputError } from "../../core/errors.ts";
import type { NeuralPredictor } from "../../model/neural/neural.predictor.ts";
import type { TrainingSet } from "../learner.ts";
import type { TrainingSettings } from "./parameters.ts";

/** Weights start near 1 or below. */
const HUGE_WEIGHT = 100;
/** Adam moves a weight by about the rate in each step, so from this rate a few steps undo a whole layer. */
const RECKLESS_RATE = 0.1;

export interface Losses {
  /** With every weight at 0, which favours no class. */
  readonly blank: number;
  /** With the random weights that training began from. */
  readonly first: number;
  readonly last: number;
}

export function divergence(symptom: string, { rate, scaling }: TrainingSettings): InputError {
  const remedy = `a rate below ${rate}${scaling === "robust" ? "" : " or scaling=robust"}`;
  return new InputError(`training diverged: ${symptom}; try ${remedy}`);
}

function rowsDiffer(values: ArrayLike<number>, width: number): boolean {
  for (let at = width; at < values.length; at++) if (values[at] !== values[at - width]) return true;
  return false;
}

/** A whole layer can switch off for good. The loss then looks calm, but no input matters. */
function ignoresInputs(predictor: NeuralPredictor, { features, labels, classCount }: TrainingSet): boolean {
  const { scaler } = predictor;
  if (rowsDiffer(predictor.predict(features), classCount) || !rowsDiffer(labels, 1)) return false;
  return rowsDiffer(scaler.transform(features), scaler.width);
}

/**
 * Throws if training diverged, and returns a warning if it was merely poor. Adam's steps are bounded, so
 * divergence seldom reaches NaN. It shows as a loss far above the first or, since a dead layer and the margin and Dice
 * losses all keep the loss low, as a useless network after reckless steps. A useless network after careful steps has
 * too few epochs or units, or data with nothing to learn, and a comparison must still be able to score it.
 */
export function judgeTraining(
  predictor: NeuralPredictor,
  probe: TrainingSet,
  { blank, first, last }: Losses,
  settings: TrainingSettings,
): string | undefined {
  const largest = predictor.weights.reduce((most, weight) => Math.max(most, Math.abs(weight)), 0);
  if (!Number.isFinite(last + largest)) throw divergence("the weights overflowed", settings);
  const highLoss = `the loss ended at ${last.toPrecision(3)}, where guessing gives ${blank.toPrecision(3)}`;
  if (last > 2 * Math.max(first, blank)) throw divergence(highLoss, settings);
  const reckless = settings.rate >= RECKLESS_RATE;
  if (reckless && largest > HUGE_WEIGHT && last > blank / 2) {
    throw divergence(`weights grew to ${largest.toPrecision(3)} and ${highLoss}`, settings);
  }
  const symptom = ignoresInputs(predictor, probe) ? "all rows get the same scores" : last > 2 * blank && highLoss;
  if (!symptom) return undefined;
  if (reckless) throw divergence(symptom, settings);
  const remedy = settings.scaling === "robust" ? "more epochs or units, or another rate or loss" : "scaling=robust";
  return `The network trained poorly: ${symptom}. Try ${remedy}.`;
}
