import { InputError } from "../../core/errors.ts";
import { LIMITS } from "../../model/neural/architecture.ts";
import { SCALING_PARAMETER } from "../../model/scaler.ts";
import type { ParameterSchema, Settings, TrainingSet } from "../learner.ts";
import { classWeights } from "../training-set.ts";
import { NETWORK_SCALINGS } from "./inputs.ts";
import type { LossChoice } from "./losses.ts";

export const TRAINING_PARAMETERS = {
  epochs: { type: "integer", default: 100, min: 1, max: 100_000, help: "most passes over the rows" },
  batch: { type: "integer", default: 64, min: 1, max: 65_536, help: "rows in each step" },
  rate: { type: "number", default: 0.003, min: 1e-9, max: 1e6, help: "Adam's learning rate" },
  schedule: {
    type: "choice",
    default: "cosine",
    choices: ["cosine", "constant"],
    help: "cosine lowers the rate to 0 over the epochs",
  },
  patience: {
    type: "integer",
    default: 10,
    min: 0,
    max: 100_000,
    help: "epochs without a better validation loss before stopping; 0 turns early stopping off",
  },
  validation: {
    type: "number",
    default: 0.1,
    min: 0.001,
    max: 0.5,
    help: "share of rows set aside for early stopping",
  },
  scaling: {
    ...SCALING_PARAMETER,
    choices: NETWORK_SCALINGS,
    help: `${SCALING_PARAMETER.help}; mixed is min-max for whole numbers and standard for the rest`,
  },
  "one-hot": {
    type: "integer",
    default: 16,
    min: 0,
    max: 1024,
    help: "inputs for each category column's commonest values; 0 gives it one input, its code",
  },
} as const satisfies ParameterSchema;

export type TrainingSettings = Settings<typeof TRAINING_PARAMETERS>;

export const LOSS_PARAMETERS = {
  loss: { type: "choice", default: "focal", choices: ["cross-entropy", "focal", "dice"], help: "what training lowers" },
  gamma: { type: "number", default: 2, min: 0, max: 20, help: "focal loss: how far easy rows are discounted" },
  alpha: { type: "numbers", default: [1], min: 0, max: 1e6, help: "focal loss: one weight, or one for each class" },
  "alpha-power": {
    type: "number",
    default: 0,
    min: 0,
    max: 2,
    help: "focal loss: divides each class's alpha by its share of the rows to this power",
  },
} as const satisfies ParameterSchema;

export const FILTERS_PARAMETER = {
  type: "integer",
  default: 32,
  min: 1,
  max: LIMITS.filters,
  help: "convolution filters",
} as const;

export function hiddenParameter(sizes: readonly number[]) {
  return { type: "numbers", default: sizes, min: 1, max: LIMITS.units, help: "units in each dense layer" } as const;
}

export function checkedHidden(hidden: readonly number[]): readonly number[] {
  if (hidden.length <= LIMITS.layers && hidden.every(Number.isInteger)) return hidden;
  throw new InputError(`the setting hidden must list up to ${LIMITS.layers} whole numbers, like 50,30,20`);
}

/** Each class's share of the rows to the power of minus `power`, scaled so that the mean over the rows is 1. */
function rarities(data: TrainingSet, power: number): Float64Array {
  const totals = classWeights(data);
  const sumOf = (exponent: number): number => totals.reduce((sum, total) => sum + (total && total ** exponent), 0);
  return totals.map((total) => (power > 0 && total > 0 ? (total ** -power * sumOf(1)) / sumOf(1 - power) : 1));
}

export function chosenLoss(settings: Settings<typeof LOSS_PARAMETERS>, data: TrainingSet): LossChoice {
  const [{ loss, gamma, alpha }, { classCount }] = [settings, data];
  if (loss !== "focal") return { type: loss };
  if (alpha.length !== 1 && alpha.length !== classCount) {
    throw new InputError(`the setting alpha has ${alpha.length} numbers; give 1, or ${classCount}: one for each class`);
  }
  if (!alpha.some((weight) => weight > 0)) throw new InputError("the setting alpha must have a number above 0");
  return {
    type: loss,
    gamma,
    alphas: Array.from(
      rarities(data, settings["alpha-power"]),
      (rarity, label) => rarity * alpha[label % alpha.length],
    ),
  };
}
