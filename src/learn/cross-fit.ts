import { deriveSeed } from "../core/random.ts";
import { CRITERIA, type Criterion, scoreProbabilities } from "../metrics/scores.ts";
import { foldSplits, rowsUnlike, type Split, type SplitOptions } from "../metrics/splits.ts";
import { featureRows } from "../model/features.ts";
import { predictInSteps } from "../model/predict-in-steps.ts";
import type { Predictor } from "../model/predictor.ts";
import { rowIndices } from "../table/arrays.ts";
import type { Candidate, GridPoint } from "./candidates.ts";
import type { FitSeries } from "./fit-series.ts";
import type { FitContext, TrainingSet } from "./learner.ts";
import { fitPipeline } from "./pipeline.ts";
import { keepingGroups, trainingRows } from "./training-set.ts";

export type Fold = Pick<Split, "train" | "test">;

export interface CrossFit {
  /** One for each fold. */
  readonly predictors: readonly Predictor[];
  /** For every row, the probabilities from the predictor that did not train on it. */
  readonly outOfFold: Float32Array;
}

/** Folds that test every row once. Rows of one of the data's groups stay together. */
export function innerFolds(data: TrainingSet, count: number, options: SplitOptions): Fold[] {
  const all = rowIndices(data.labels.length);
  const folds = foldSplits(data, count, keepingGroups(data, options))
    .map(({ train }) => ({ train, test: rowsUnlike(all, train, all) }))
    .filter(({ train, test }) => train.length > 0 && test.length > 0);
  // With one distinct row there is nothing to hold out.
  return folds.length > 0 ? folds : [{ train: all, test: all }];
}

/** What a search needs besides the rows. It uses one fit of `series` for each fold of each grid point. */
export interface Search extends Pick<FitContext, "seed"> {
  readonly folds: readonly Fold[];
  readonly criterion: Criterion;
  readonly series: FitSeries;
}

async function crossFit(data: TrainingSet, candidate: Candidate, search: Search): Promise<CrossFit> {
  const { classCount, features } = data;
  const predictors: Predictor[] = [];
  const outOfFold = new Float32Array(features.rows * classCount);
  for (const [fold, { train, test }] of search.folds.entries()) {
    const run = await search.series.next(`${candidate.name ?? "Fitting"}, fold ${fold + 1}`);
    const seed = deriveSeed(search.seed, fold);
    const predictor = await fitPipeline(trainingRows(data, train), { ...candidate, ...run, seed });
    const probabilities = await predictInSteps(predictor, featureRows(features, test), classCount, run);
    for (const [at, row] of test.entries()) {
      outOfFold.set(probabilities.subarray(at * classCount, (at + 1) * classCount), row * classCount);
    }
    predictors.push(predictor);
  }
  return { predictors, outOfFold };
}

/** Cross-validates every point and keeps the best, with its fold models. The first wins a tie. */
export async function searchGrid(
  data: TrainingSet,
  points: readonly GridPoint[],
  search: Search,
): Promise<GridPoint & CrossFit & { score: number }> {
  const attempt = async (point: GridPoint) => {
    const fit = await crossFit(data, point.candidate, search);
    return { ...point, ...fit, score: CRITERIA[search.criterion](scoreProbabilities(data, fit.outOfFold)) };
  };
  let best = await attempt(points[0]);
  for (const point of points.slice(1)) {
    const other = await attempt(point);
    if (other.score > best.score) best = other;
  }
  return best;
}
