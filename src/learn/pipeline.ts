import { InputError } from "../core/errors.ts";
import type { RunOptions } from "../core/run-options.ts";
import type { Predictor } from "../model/predictor.ts";
import { SelectedPredictor } from "../model/selected.predictor.ts";
import { BALANCES, oversample, weighClasses } from "./balance.ts";
import type { FitContext, Learner, TrainingSet } from "./learner.ts";
import { DEFAULT_LEARNER, loadLearner } from "./learners.ts";
import { type GivenSettings, resolveSettings } from "./settings.ts";
import { trainingColumns } from "./training-set.ts";

export const DEFAULT_SEED = 1;

/** Steps that any learner can be given. They run in the order listed. */
export interface Steps {
  /** A selection method; the learner sees only the features that it keeps. */
  select?: string;
  /** That method's settings, as `weir select --set` takes them. */
  selectSettings?: GivenSettings;
  /** The learner sees this many kernel principal components in place of the features. */
  kernelPca?: number;
  /** `weights` makes every class count the same; `oversample` repeats rows of the smaller classes. */
  balance?: (typeof BALANCES)[number];
}

export interface FitOptions extends Steps, RunOptions, Pick<FitContext, "record"> {
  /** A name, or a learner of your own. */
  learner?: string | Learner;
  settings?: GivenSettings;
  seed?: number;
}

type Fit = (data: TrainingSet) => Promise<Predictor>;

export async function chosenLearner({ learner = DEFAULT_LEARNER }: FitOptions): Promise<Learner> {
  return typeof learner === "string" ? loadLearner(learner) : learner;
}

function balanced(data: TrainingSet, { balance = "none" }: Steps, context: FitContext): TrainingSet {
  if (balance === "none") return data;
  if (balance === "weights") return weighClasses(data);
  if (balance === "oversample") return oversample(data, context);
  throw new InputError(`balance must be one of ${BALANCES.join(", ")}, not "${balance}"`);
}

async function withSelection(
  data: TrainingSet,
  method: string,
  settings: Steps["selectSettings"],
  context: FitContext,
  rest: Fit,
): Promise<Predictor> {
  const { selectFeatures } = await import("./selection/select.ts");
  const { selected } = await selectFeatures(data, method, context, settings);
  return new SelectedPredictor(selected, await rest(trainingColumns(data, selected)), data.features.columns.length);
}

async function withKernelPca(
  data: TrainingSet,
  components: number,
  context: FitContext,
  rest: Fit,
): Promise<Predictor> {
  const { fitKernelPca } = await import("./kernel/fit-kernel-pca.ts");
  const { ProjectedPredictor } = await import("../model/projected.predictor.ts");
  const projection = await fitKernelPca(data.features, components, context);
  return new ProjectedPredictor(projection, await rest({ ...data, features: projection.transform(data.features) }));
}

/** Fits every step and the learner on `data` alone. The predictor takes rows with the same features as `data`. */
export async function fitPipeline(data: TrainingSet, options: FitOptions = {}): Promise<Predictor> {
  const learner = await chosenLearner(options);
  const settings = resolveSettings(learner, options.settings);
  const { signal, threads, onProgress, onNotice, record, seed = DEFAULT_SEED, select, kernelPca } = options;
  const context = { signal, threads, onProgress, onNotice, record, seed };
  const fitLearner: Fit = (rows) => learner.fit(balanced(rows, options, context), settings, context);
  const fitSelected: Fit = (rows) =>
    kernelPca ? withKernelPca(rows, kernelPca, context, fitLearner) : fitLearner(rows);
  return select === undefined
    ? fitSelected(data)
    : withSelection(data, select, options.selectSettings, context, fitSelected);
}
