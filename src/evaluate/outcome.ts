import { type Decider, decideClasses } from "../model/predict.ts";
import { joined } from "../table/arrays.ts";
import { Levels } from "../table/columns.ts";
import { NORMAL } from "../table/normal-labels.ts";
import type { TextColumn } from "../table/table.ts";

export const ATTACK = "attack";

/** Predictions beside the right answers, over one list of classes. */
export interface Outcome {
  readonly classes: readonly string[];
  readonly normalClass?: string;
  readonly labels: Int32Array;
  readonly predicted: Int32Array;
  /** One for each class, row after row. */
  readonly probabilities: Float32Array;
}

/** Adds each old class's probability to its new class, `targets[old]`. */
function moveProbabilities(probabilities: Float32Array, targets: readonly number[], classCount: number): Float32Array {
  const rows = probabilities.length / targets.length;
  const moved = new Float32Array(rows * classCount);
  for (let row = 0; row < rows; row++) {
    for (let old = 0; old < targets.length; old++) {
      moved[row * classCount + targets[old]] += probabilities[row * targets.length + old];
    }
  }
  return moved;
}

/** True classes that the model lacks come after its own, with no probability, so that their rows count as errors. */
export function outcomeOf(
  model: Decider,
  probabilities: Float32Array,
  truth: Pick<TextColumn, "codes" | "levels">,
): Outcome {
  const classes = new Levels(model.classes);
  const codes = truth.levels.map((level) => classes.code(level));
  return {
    classes: classes.values,
    normalClass: model.normalClass,
    labels: truth.codes.map((code) => codes[code]),
    predicted: decideClasses(model, probabilities),
    probabilities: moveProbabilities(probabilities, [...model.classes.keys()], classes.values.length),
  };
}

/** Merges the classes that get one name. A prediction moves with its class, so it stays what `weir predict` gave. */
export function regroup(outcome: Outcome, groupOf: (name: string) => string, order: string[] = []): Outcome {
  const groups = new Levels(order);
  const targets = outcome.classes.map((name) => groups.code(groupOf(name)));
  return {
    classes: groups.values,
    normalClass: outcome.normalClass === undefined ? undefined : groupOf(outcome.normalClass),
    labels: outcome.labels.map((label) => targets[label]),
    predicted: outcome.predicted.map((label) => targets[label]),
    probabilities: moveProbabilities(outcome.probabilities, targets, groups.values.length),
  };
}

export function attackOrNormal(outcome: Outcome): Outcome {
  return regroup(outcome, (name) => (name === outcome.normalClass ? NORMAL : ATTACK), [NORMAL, ATTACK]);
}

/** The rows of several outcomes over the same classes, as one. */
export function poolOutcomes(outcomes: readonly Outcome[]): Outcome {
  const each = <Field extends keyof Outcome>(field: Field) => outcomes.map((outcome) => outcome[field]);
  return {
    ...outcomes[0],
    labels: joined(Int32Array, each("labels")),
    predicted: joined(Int32Array, each("predicted")),
    probabilities: joined(Float32Array, each("probabilities")),
  };
}
