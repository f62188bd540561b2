import type { RunOptions } from "../core/run-options.ts";
import type { Predictor } from "../model/predictor.ts";
import type { FitContext, Learner, TrainingSet } from "./learner.ts";
import { DEFAULT_LEARNER, loadLearner } from "./learners.ts";
import { type GivenSettings, resolveSettings } from "./settings.ts";

export const DEFAULT_SEED = 1;

export interface FitOptions extends RunOptions, Pick<FitContext, "record"> {
  /** A name, or a learner of your own. */
  learner?: string | Learner;
  settings?: GivenSettings;
  seed?: number;
  /** `weights` makes every class count the same; `oversample` repeats rows of the smaller classes. */
  balance?: "none" | "weights" | "oversample";
  /** A selection method; the learner sees only the features that it keeps. */
  select?: string;
  /** The learner sees this many kernel principal components in place of the features. */
  kernelPca?: number;
}

export async function chosenLearner({ learner = DEFAULT_LEARNER }: FitOptions): Promise<Learner> {
  return typeof learner === "string" ? loadLearner(learner) : learner;
}

/** Fits every step and the learner on `data` alone. The predictor takes rows with the same features as `data`. */
export async function fitPipeline(data: TrainingSet, options: FitOptions = {}): Promise<Predictor> {
  const learner = await chosenLearner(options);
  const { signal, threads, onProgress, onNotice, record, seed = DEFAULT_SEED } = options;
  const context = { signal, threads, onProgress, onNotice, record, seed };
  return learner.fit(data, resolveSettings(learner, options.settings), context);
}
