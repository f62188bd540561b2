import { InputError } from "../../core/errors.ts";
import { deriveSeed } from "../../core/random.ts";
import type { Criterion } from "../../metrics/scores.ts";
import type { Predictor } from "../../model/predictor.ts";
import { MAX_STACKED_MODELS, StackPredictor, secondLevelFeatures } from "../../model/stack.predictor.ts";
import { type Candidate, type GridPoint, gridPoints } from "../candidates.ts";
import { innerFolds, type Search, searchGrid } from "../cross-fit.ts";
import { FitSeries } from "../fit-series.ts";
import type { FitContext, TrainingSet } from "../learner.ts";
import { fitPipeline } from "../pipeline.ts";

export interface StackDesign {
  readonly base: readonly Candidate[];
  readonly final: Candidate;
  readonly folds?: number;
  /** `random` lets copies of a row fall in different folds. */
  readonly split?: "stratified" | "random";
  /** Predict with base learners refitted on all rows, in place of the mean of their fold models. */
  readonly refit?: boolean;
  /** What a grid search maximises. */
  readonly criterion?: Criterion;
}

async function chooseByGrid(data: TrainingSet, points: readonly GridPoint[], search: Search, context: FitContext) {
  const best = await searchGrid(data, points, search);
  if (points.length > 1) {
    const score = `out-of-fold ${search.criterion} ${best.score.toFixed(4)}`;
    context.onNotice?.(`Grid search chose ${best.label} for ${best.candidate.name ?? "a learner"} (${score}).`);
  }
  return best;
}

/** Fits a stack of any learners. The final one sees only predictions for rows that their base model did not see. */
export async function fitStack(data: TrainingSet, design: StackDesign, context: FitContext): Promise<Predictor> {
  const { refit = false, criterion = "mcc" } = design;
  const [finalPoints, ...basePoints] = await Promise.all([design.final, ...design.base].map(gridPoints));
  const folds = innerFolds(data, design.folds ?? 5, { mode: design.split, seed: context.seed });
  if (basePoints.length * (refit ? 1 : folds.length) > MAX_STACKED_MODELS) {
    throw new InputError(
      `a stack holds at most ${MAX_STACKED_MODELS} models; use fewer folds or learners, or refit=true`,
    );
  }
  const searched = basePoints.flat().length + (finalPoints.length > 1 ? finalPoints.length : 0);
  const series = new FitSeries(searched * folds.length + (refit ? basePoints.length : 0) + 1, context);
  const searchFor = (stream: number): Search => ({ folds, criterion, series, seed: deriveSeed(context.seed, stream) });

  const bases: (readonly Predictor[])[] = [];
  const outputs: Float32Array[] = [];
  for (const [at, points] of basePoints.entries()) {
    const search = searchFor(at + 1);
    const { candidate, predictors, outOfFold } = await chooseByGrid(data, points, search, context);
    const run = refit && (await series.next(`${candidate.name ?? "Fitting"}, all rows`));
    bases.push(run ? [await fitPipeline(data, { ...candidate, ...run, seed: search.seed })] : predictors);
    outputs.push(outOfFold);
  }

  const second = { ...data, features: secondLevelFeatures(outputs, data.classCount, true) };
  const { candidate } =
    finalPoints.length > 1 ? await chooseByGrid(second, finalPoints, searchFor(0), context) : finalPoints[0];
  const run = await series.next("Fitting the second level");
  const final = await fitPipeline(second, { ...candidate, ...run, seed: context.seed, record: context.record });
  const shape = { featureCount: data.features.columns.length, classCount: data.classCount };
  return new StackPredictor(bases, final, shape, true);
}
