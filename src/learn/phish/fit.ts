import { InputError } from "../../core/errors.ts";
import { featureColumns, featureRows } from "../../model/features.ts";
import type { Model } from "../../model/model.ts";
import { PhishPredictor, splitRuleVerdicts } from "../../model/phish/phish.predictor.ts";
import { extractFeatures, featureNames, RULE_VERDICT_COLUMN } from "../../phish/features/extractor.ts";
import { ALWAYS_KEPT } from "../../phish/features/url-features.ts";
import { storeWording } from "../../phish/features/wording.ts";
import { currentLexicon } from "../../phish/lexicon/current.ts";
import { PHISH_PROFILE } from "../../phish/profile.ts";
import { sharedArray } from "../../table/arrays.ts";
import type { TrainingSet } from "../learner.ts";
import { chosenLearner, DEFAULT_SEED, type FitOptions, fitPipeline } from "../pipeline.ts";
import { selectFeatures } from "../selection/select.ts";
import { resolveSettings } from "../settings.ts";
import { trainingColumns, trainingRows } from "../training-set.ts";
import { type Example, exampleWeights } from "./examples.ts";
import { fitKnowledge, type PopularityOptions } from "./fit-knowledge.ts";
import { exampleGroups, groupFolds } from "./folds.ts";
import { thresholdOdds } from "./threshold.ts";

export interface PhishFitOptions extends FitOptions, PopularityOptions {
  /** The share of legitimate URLs, on sites kept from the trees, that the threshold may flag. 0.01 by default. */
  falseAlarmRate?: number;
  /** In place of `falseAlarmRate`: the threshold as odds, found on other URLs. No site is then kept from the trees. */
  thresholdOdds?: number;
  /** Recorded in the model. */
  sources?: readonly string[];
}

/** A score of 0.75 then stands for nine times the threshold's odds, and 0.25 for a ninth. */
const TEMPERATURE = 2;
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

function withDefaults(options: PhishFitOptions): PhishFitOptions & { seed: number } {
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

async function chooseFeatures(data: TrainingSet, names: readonly string[], options: FitOptions & { seed: number }) {
  const { select, ...rest } = options;
  if (select === undefined) return [...names.keys()];
  const { selected } = await selectFeatures(data, select, rest, { steps: SELECTION_STEPS });
  const lasting = [...ALWAYS_KEPT, "popularity"].map((name) => names.indexOf(name));
  return [...new Set([...selected, ...lasting])].sort((a, b) => a - b);
}

/** N-gram models, then selection by boosting importance, then the stack, then a threshold from sites it did not see. */
export async function fitExamples(given: readonly Example[], options: PhishFitOptions = {}): Promise<Model> {
  const { falseAlarmRate = FALSE_ALARM_RATE, thresholdOdds: givenOdds, sources = [] } = options;
  if (givenOdds !== undefined && !(givenOdds >= 1 && givenOdds < Infinity)) {
    throw new InputError(`thresholdOdds must be 1 or more, not ${givenOdds}`);
  }
  const fit = withDefaults(options);
  const learner = await chosenLearner(fit);
  const settings = resolveSettings(learner, fit.settings);
  // A rule answers for well-known sites, and their sign-in pages would teach that such wording is harmless anywhere.
  const examples = given.filter(({ facts }) => facts.reputation !== "well-known");
  checkSites(examples, sources.join(", ") || "the list");

  const labels = sharedArray(Int32Array, examples.length);
  labels.set(examples.map(({ phishing }) => (phishing ? PHISHING : LEGITIMATE)));
  const [groups, weights] = [exampleGroups(examples), exampleWeights(examples)];
  const folds = groupFolds(labels, groups, fit.seed);
  const { whole, unseen } = await fitKnowledge(examples, weights, folds, fit);

  const names = featureNames(examples.some(({ page }) => page));
  const extracted = extractFeatures(examples, names, (row) => unseen[row]);
  const all: TrainingSet = {
    features: splitRuleVerdicts(extracted).measured,
    labels,
    groups,
    weights,
    classCount: 2,
    normalClass: LEGITIMATE,
  };
  const data = givenOdds === undefined ? trainingRows(all, folds[0].train) : all;
  const kept = await chooseFeatures(data, names, fit);
  const learned = await fitPipeline(trainingColumns(data, kept), { ...fit, select: undefined });
  const legitimate = folds[0].test.filter((row) => !examples[row].phishing && !examples[row].madeUp);
  const heldOut = featureRows(featureColumns(extracted, [...kept, names.length]), legitimate);
  return {
    columns: [...kept.map((at) => names[at]), RULE_VERDICT_COLUMN].map((name) => ({ name })),
    classes: ["legitimate", "phishing"],
    normalClass: "legitimate",
    profile: PHISH_PROFILE,
    labelling: { column: "label", grouping: "binary" },
    predictor: new PhishPredictor(learned, givenOdds ?? thresholdOdds(learned, heldOut, falseAlarmRate), TEMPERATURE),
    provenance: {
      learner: learner.name,
      settings,
      seed: fit.seed,
      rows: examples.length,
      sources,
      steps: {
        select: fit.select ?? null,
        ...(givenOdds === undefined ? { falseAlarmRate } : { thresholdOdds: givenOdds }),
      },
    },
    attachments: {
      wording: storeWording(whole.wording),
      lists: currentLexicon().lists,
      popularSites: whole.popularity.entries,
    },
  };
}
