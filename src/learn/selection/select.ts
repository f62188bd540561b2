import type { FitContext, Settings, TrainingSet } from "../learner.ts";
import { type GivenSettings, resolveSettings } from "../settings.ts";
import { type FcbfResult, fcbf, type Redundancy } from "./fcbf.ts";
import { fisherScores } from "./fisher.ts";
import {
  type FCBF_PARAMETERS,
  type FISHER_PARAMETERS,
  parseSelection,
  type SEARCH_PARAMETERS,
  SELECTION_PARAMETERS,
  type SelectionMethod,
} from "./methods.ts";
import { type CurvePoint, rankByScore, searchPrefixes } from "./search.ts";
import { fitQuietly, type SubsetScores, Trials } from "./trials.ts";

const TOLERANCE_STEPS = 18;
const SWEPT_DELTAS = [0, 0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5];

/** Features are named by their index. */
export interface FeatureSelection {
  readonly method: SelectionMethod;
  /** Ascending, and never empty. */
  readonly selected: readonly number[];
  /** Every feature, best first. */
  readonly ranking: readonly number[];
  /** For each feature, what it was ranked by: Fisher score, symmetric uncertainty with the class, or importance. */
  readonly scores: readonly number[];
  /** The least score that was kept; for FCBF alone, its delta. */
  readonly threshold: number;
  /** One point for each prefix of the ranking that was tried. */
  readonly curve: readonly CurvePoint[];
  /** Fisher with `curves`: how the SVM does on each feature by itself, in ranking order. */
  readonly alone?: readonly (SubsetScores & { readonly feature: number })[];
  /** FCBF: each feature's symmetric uncertainty with the class. */
  readonly relevance?: readonly number[];
  /** FCBF: the tolerance for redundancy that it ended with. */
  readonly redundancy?: number;
  /** FCBF: the relevant features that a kept one made needless. */
  readonly redundant?: readonly Redundancy[];
  /** FCBF: how many features each delta keeps, and with `curves` how the SVM does on them. */
  readonly deltas?: readonly (Partial<SubsetScores> & { readonly delta: number; readonly features: number })[];
}

type Outcome = Omit<FeatureSelection, "method">;

async function byFisher(data: TrainingSet, settings: Settings<typeof FISHER_PARAMETERS>, context: FitContext) {
  const trials = () => new Trials(data, "svm", settings.rows, context);
  const search = await searchPrefixes(fisherScores(data), trials, "informedness", settings);
  if (!settings.curves) return search;
  const singles = search.ranking.map((feature) => [feature]);
  const results = await trials().scoreEach(singles, "Trying each feature alone");
  return { ...search, alone: results.map((result, at) => ({ feature: search.ranking[at], ...result })) };
}

/** Filters the first `count` features of `ranking`. */
async function byFcbf(
  data: TrainingSet,
  { ranking, count }: { ranking: readonly number[]; count: number },
  { delta, redundancy, keep, curves, rows }: Settings<typeof FCBF_PARAMETERS>,
  context: FitContext,
) {
  const filter = fcbf(data);
  const reaching = ({ predominant, relevance }: FcbfResult, least: number) =>
    predominant.filter((feature, at) => at === 0 || relevance[feature] >= least);
  const keepsFewEnough = (offered: number, tolerance: number) =>
    reaching(filter(ranking.slice(0, offered), tolerance), delta).length <= keep * data.features.columns.length;
  // A search on a few thousand rows often stops short, so the room that is left goes to the features next in line.
  let offered = count;
  while (redundancy > 0 && offered < ranking.length && keepsFewEnough(offered + 1, redundancy)) offered++;
  const tolerances = Array.from({ length: TOLERANCE_STEPS }, (_, step) => redundancy * (1 - step / TOLERANCE_STEPS));
  const tolerance = tolerances.find((tried) => keepsFewEnough(offered, tried)) ?? 0;
  const { relevance, predominant, redundant } = filter(ranking.slice(0, offered), tolerance);
  const keptAt = (least: number) => reaching({ relevance, predominant, redundant }, least);
  if (relevance[predominant[0]] < delta) {
    context.onNotice?.(`No feature's symmetric uncertainty with the class reaches ${delta}, so only the best is kept.`);
  }
  const subsets = SWEPT_DELTAS.map(keptAt);
  const results = curves ? await new Trials(data, "svm", rows, context).scoreEach(subsets, "Trying each delta") : [];
  return {
    selected: keptAt(delta),
    relevance,
    redundancy: tolerance,
    redundant: redundant.filter(({ feature }) => relevance[feature] >= delta),
    deltas: subsets.map((subset, at) => ({ delta: SWEPT_DELTAS[at], features: subset.length, ...results[at] })),
  };
}

/** The ranking comes from the trials' training rows, so that the curve's validation rows are new to it too. */
async function byImportance(
  learner: string,
  data: TrainingSet,
  settings: Settings<typeof SEARCH_PARAMETERS>,
  context: FitContext,
): Promise<Outcome> {
  let trials: Trials | undefined;
  const lazyTrials = (): Trials => {
    trials ??= new Trials(data, learner, settings.rows, context);
    return trials;
  };
  const { importances = [] } = await fitQuietly(learner, settings.count > 0 ? data : lazyTrials().training, context);
  return searchPrefixes([...importances], lazyTrials, "accuracy", settings);
}

async function run(method: SelectionMethod, data: TrainingSet, given: GivenSettings, context: FitContext) {
  const settingsOf = <Method extends SelectionMethod>(name: Method) =>
    resolveSettings({ name, parameters: SELECTION_PARAMETERS[name] }, given);
  switch (method) {
    case "fisher":
      return byFisher(data, settingsOf(method), context);
    case "fcbf": {
      const settings = settingsOf(method);
      const all = [...data.features.columns.keys()];
      const filtered = await byFcbf(data, { ranking: all, count: all.length }, settings, context);
      const scores = filtered.relevance;
      return { ...filtered, scores, ranking: rankByScore(scores), threshold: settings.delta, curve: [] };
    }
    case "fisher-fcbf": {
      const settings = settingsOf(method);
      const fisher = await byFisher(data, settings, context);
      // A prefix that the user asked to have short stays so.
      const ranking = settings.count > 0 || settings.tolerance > 0 ? fisher.selected : fisher.ranking;
      return { ...fisher, ...(await byFcbf(data, { ranking, count: fisher.selected.length }, settings, context)) };
    }
    default:
      return byImportance(method, data, settingsOf(method), context);
  }
}

/** Ranks the features of `data` and chooses some. Everything is learned from `data` alone. */
export async function selectFeatures(
  data: TrainingSet,
  name: string,
  context: FitContext,
  settings: GivenSettings = {},
): Promise<FeatureSelection> {
  const { method, settings: written } = parseSelection(name);
  const outcome: Outcome = await run(method, data, { ...written, ...settings }, context);
  return { method, ...outcome, selected: outcome.selected.toSorted((a, b) => a - b) };
}
