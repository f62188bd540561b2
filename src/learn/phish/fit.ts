import { setImmediate } from "node:timers/promises";
import { InputError } from "../../core/errors.ts";
import { deriveSeed } from "../../core/random.ts";
import { foldSplits, type Split } from "../../metrics/splits.ts";
import { featureRows } from "../../model/features.ts";
import type { Model } from "../../model/model.ts";
import { PhishPredictor, RULING, splitRulings } from "../../model/phish/phish.predictor.ts";
import type { Predictor } from "../../model/predictor.ts";
import { SelectedPredictor } from "../../model/selected.predictor.ts";
import { extractFeatures, featureNames, rulingOf } from "../../phish/features.ts";
import { PHISH_PROFILE } from "../../phish/profile.ts";
import { LASTING_SIGNS } from "../../phish/url-features.ts";
import { storeWording, type Wording } from "../../phish/wording.ts";
import { sharedArray } from "../../table/arrays.ts";
import { Levels } from "../../table/columns.ts";
import type { TrainingSet } from "../learner.ts";
import { chosenLearner, DEFAULT_SEED, type FitOptions, fitPipeline } from "../pipeline.ts";
import { selectFeatures } from "../selection/select.ts";
import { resolveSettings } from "../settings.ts";
import { trainingColumns, trainingRows } from "../training-set.ts";
import { type Example, exampleWeights } from "./examples.ts";
import { fitWording, hashUrl } from "./fit-wording.ts";
import { thresholdOdds } from "./threshold.ts";

export interface PhishFitOptions extends FitOptions {
  /** The share of legitimate URLs, on sites kept from the trees, that the threshold may flag. 0.01 by default. */
  falseAlarmRate?: number;
  /** Recorded in the model. */
  sources?: readonly string[];
}

const FOLDS = 5;
const SELECTION_STEPS = 12;
const FEWEST_SITES = 10;
const FALSE_ALARM_RATE = 0.01;
const [LEGITIMATE, PHISHING] = [0, 1];
/** The paper's four first-level learners and its second level, kept small enough to ship and to answer quickly. */
const STACK = {
  base: [
    "forest(trees=30 depth=12 min-leaf=5)",
    "extra-trees(trees=30 depth=12 min-leaf=5)",
    "boosting(form=xgboost rounds=120 depth=5 rate=0.1)",
    "boosting(form=lightgbm rounds=120 leaves=24 rate=0.08)",
  ].join(","),
  final: "boosting(form=classic rounds=100 depth=2 rate=0.1)",
  refit: true,
};

function withDefaults(options: PhishFitOptions): FitOptions {
  const { learner = "stacking", select = "boosting", seed = DEFAULT_SEED } = options;
  const settings = { ...(learner === "stacking" && STACK), ...options.settings };
  return { ...options, learner, select: select === "none" ? undefined : select, seed, settings };
}

function checkSites(examples: readonly Example[], source: string): void {
  for (const phishing of [false, true]) {
    const { size } = new Set(
      examples.filter((example) => example.phishing === phishing).map(({ facts }) => facts.url.domain),
    );
    if (size >= FEWEST_SITES) continue;
    throw new InputError(
      `${source} has ${phishing ? "phishing" : "legitimate"} URLs from ${size} sites, not counting well-known ones; ` +
        `a phishing model needs at least ${FEWEST_SITES} of each kind, and thousands to be good`,
    );
  }
}

/** Folds that keep each site whole, so that nothing is scored by what was learned from its own site. */
function siteFolds(labels: Int32Array, groups: Int32Array, seed: number): Split[] {
  const features = { rows: labels.length, columns: [Float32Array.from(labels.keys())], categoryCounts: [0] };
  return foldSplits({ features, labels, classCount: 2 }, FOLDS, { mode: "grouped", keys: groups, seed });
}

/** The wording learned from all examples, and for each example the wording learned without its fold. */
async function learnWording(
  examples: readonly Example[],
  weights: Float32Array,
  folds: readonly Split[],
  options: FitOptions,
) {
  const { seed = DEFAULT_SEED, signal, onProgress } = options;
  const hashed = examples.map(({ facts, phishing }, row) => hashUrl(facts, phishing, weights[row]));
  const unseen = new Array<Wording>(examples.length);
  for (const [fold, { train, test }] of folds.entries()) {
    onProgress?.({ task: "Learning n-grams", done: fold, total: FOLDS + 1 });
    const wording = fitWording(
      Array.from(train, (row) => hashed[row]),
      train.length / hashed.length,
      deriveSeed(seed, fold),
    );
    for (const row of test) unseen[row] = wording;
    await setImmediate();
    signal?.throwIfAborted();
  }
  return { whole: fitWording(hashed, 1, deriveSeed(seed, FOLDS)), unseen };
}

async function selectAndFit(data: TrainingSet, names: readonly string[], options: FitOptions): Promise<Predictor> {
  const { select, ...rest } = options;
  if (select === undefined) return fitPipeline(data, rest);
  const { selected } = await selectFeatures(
    data,
    select,
    { ...rest, seed: rest.seed ?? DEFAULT_SEED },
    { steps: SELECTION_STEPS },
  );
  const kept = [...new Set([...selected, ...LASTING_SIGNS.map((sign) => names.indexOf(sign))])].sort((a, b) => a - b);
  return new SelectedPredictor(
    kept,
    await fitPipeline(trainingColumns(data, kept), rest),
    data.features.columns.length,
  );
}

/** N-gram models, then selection by boosting importance, then the stack, then a threshold from sites it did not see. */
export async function fitExamples(given: readonly Example[], options: PhishFitOptions = {}): Promise<Model> {
  const { falseAlarmRate = FALSE_ALARM_RATE, sources = [] } = options;
  const fit = withDefaults(options);
  const { seed = DEFAULT_SEED } = fit;
  const learner = await chosenLearner(fit);
  const settings = resolveSettings(learner, fit.settings);
  // A rule answers for well-known sites, and their sign-in pages would teach that such wording is harmless anywhere.
  const examples = given.filter(({ facts }) => rulingOf(facts) !== RULING.legitimate);
  checkSites(examples, sources.join(", ") || "the list");

  const [labels, groups] = [sharedArray(Int32Array, examples.length), sharedArray(Int32Array, examples.length)];
  const sites = new Levels();
  labels.set(examples.map(({ phishing }) => (phishing ? PHISHING : LEGITIMATE)));
  groups.set(examples.map(({ facts }) => sites.code(facts.url.domain)));
  const weights = exampleWeights(examples);
  const folds = siteFolds(labels, groups, seed);
  const wording = await learnWording(examples, weights, folds, fit);

  const withPages = examples.some(({ page }) => page);
  const extracted = extractFeatures(examples, (row) => wording.unseen[row], withPages);
  const features = splitRulings(extracted).measured;
  const data: TrainingSet = { features, labels, groups, weights, classCount: 2, normalClass: LEGITIMATE };
  const learned = await selectAndFit(trainingRows(data, folds[0].train), featureNames(withPages), fit);
  const legitimate = folds[0].test.filter((row) => !examples[row].phishing && !examples[row].madeUp);
  return {
    columns: featureNames(withPages).map((name) => ({ name })),
    classes: ["legitimate", "phishing"],
    normalClass: "legitimate",
    profile: PHISH_PROFILE,
    labelling: { column: "label", grouping: "binary" },
    predictor: new PhishPredictor(learned, thresholdOdds(learned, featureRows(extracted, legitimate), falseAlarmRate)),
    provenance: {
      learner: learner.name,
      settings,
      seed,
      rows: features.rows,
      sources,
      steps: { select: fit.select ?? null, falseAlarmRate },
    },
    attachments: { wording: storeWording(wording.whole) },
  };
}
