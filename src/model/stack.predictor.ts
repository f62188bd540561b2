import * as v from "valibot";
import { sharedArray } from "../table/arrays.ts";
import type { Features, Predictor, PredictorShape, Stored } from "./predictor.ts";
import { restorePredictor, storePredictor } from "./stored-predictor.ts";

/** At the first level. Each may hold a kernel memory of its own. */
export const MAX_STACKED_MODELS = 1000;

/** With two classes, one probability says it all. */
export const columnsPerBase = (classCount: number): number => (classCount === 2 ? 1 : classCount);

/**
 * The second level sees probabilities in this many steps. A forest's votes differ in their last bits with the order of
 * summing, and a tree that split on those bits would answer differently in each runtime.
 */
export const PROBABILITY_STEPS = 100_000;

/** The second level's features: each base learner's probability for each class. */
export function secondLevelFeatures(outputs: readonly Float32Array[], classCount: number, rounded: boolean): Features {
  const rows = outputs[0].length / classCount;
  const width = columnsPerBase(classCount);
  const columns = outputs.flatMap((probabilities) =>
    Array.from({ length: width }, (_, at) => {
      const column = sharedArray(Float32Array, rows);
      for (let row = 0; row < rows; row++) column[row] = probabilities[(row + 1) * classCount - width + at];
      if (rounded) column.set(column.map((value) => Math.round(value * PROBABILITY_STEPS) / PROBABILITY_STEPS));
      return column;
    }),
  );
  return { rows, columns, categoryCounts: columns.map(() => 0) };
}

function averagePrediction(models: readonly Predictor[], features: Features): Float32Array {
  const sum = models[0].predict(features);
  for (const model of models.slice(1)) {
    const probabilities = model.predict(features);
    for (let at = 0; at < sum.length; at++) sum[at] += probabilities[at];
  }
  for (let at = 0; at < sum.length; at++) sum[at] /= models.length;
  return sum;
}

const magnitude = (values: Float32Array): number => values.reduce((sum, value) => sum + Math.abs(value), 0);

/** Base learners, each the mean of its fold models or one refitted model, under a final learner. */
export class StackPredictor implements Predictor {
  readonly kind = "stack";
  readonly importances?: Float32Array;
  readonly contributions?: Predictor["contributions"];

  constructor(
    readonly bases: readonly (readonly Predictor[])[],
    readonly final: Predictor,
    readonly shape: PredictorShape,
    readonly rounded: boolean,
  ) {
    const models = bases.flat();
    if (models.every((model) => model.importances)) this.importances = this.blend((model) => model.importances);
    if (models.every((model) => model.contributions)) {
      this.contributions = (...row) => this.blend((model) => model.contributions?.(...row));
    }
  }

  predict(features: Features): Float32Array {
    const outputs = this.bases.map((models) => averagePrediction(models, features));
    return this.final.predict(secondLevelFeatures(outputs, this.shape.classCount, this.rounded));
  }

  store(): Stored {
    const bases = this.bases.map((models) => models.map(storePredictor));
    return { bases, final: storePredictor(this.final), rounded: this.rounded };
  }

  /**
   * Mixes per-feature figures by how much the final learner relies on each base learner. Learners measure in different
   * units, so only signs and relative sizes carry over: the magnitudes sum to 1.
   */
  private blend(figuresOf: (model: Predictor) => Float32Array | undefined): Float32Array {
    const width = columnsPerBase(this.shape.classCount);
    const blended = new Float32Array(this.shape.featureCount);
    for (const [base, models] of this.bases.entries()) {
      const relied = this.final.importances?.subarray(base * width, (base + 1) * width);
      for (const figures of models.flatMap((model) => figuresOf(model) ?? [])) {
        const weight = (relied ? magnitude(relied) : 1) / models.length / (magnitude(figures) || 1);
        for (let feature = 0; feature < blended.length; feature++) blended[feature] += weight * figures[feature];
      }
    }
    const total = magnitude(blended) || 1;
    return blended.map((value) => value / total);
  }
}

const StoredStack = v.object({
  bases: v.pipe(v.array(v.pipe(v.array(v.unknown()), v.nonEmpty())), v.nonEmpty()),
  final: v.unknown(),
  rounded: v.optional(v.boolean(), false),
});

export default async function restore(stored: unknown, shape: PredictorShape): Promise<Predictor> {
  const { bases, final, rounded } = v.parse(StoredStack, stored);
  if (bases.flat().length > MAX_STACKED_MODELS) throw new Error(`it stacks over ${MAX_STACKED_MODELS} models`);
  const restoreAll = (models: unknown[]) => Promise.all(models.map((model) => restorePredictor(model, shape)));
  const finalShape = { ...shape, featureCount: bases.length * columnsPerBase(shape.classCount) };
  const firstLevel = await Promise.all(bases.map(restoreAll));
  return new StackPredictor(firstLevel, await restorePredictor(final, finalShape), shape, rounded);
}
