import { InputError } from "../../core/errors.ts";
import type { Model } from "../../model/model.ts";
import { oddsOf, PhishPredictor, RULE_VERDICT, splitRuleVerdicts } from "../../model/phish/phish.predictor.ts";
import type { Features, Predictor } from "../../model/predictor.ts";
import { Extractor } from "../../phish/features/extractor.ts";
import { readUrl } from "../../phish/url/url-facts.ts";

/** Puts the threshold clear of the highest score that must pass. */
const MARGIN = 1.001;

/**
 * The odds above which at most `rate` of these legitimate rows lie; never less than even. Rows that a rule decides
 * count among the rows, but no threshold moves them.
 */
export function thresholdOdds(learned: Predictor, legitimate: Features, rate: number): number {
  if (legitimate.rows === 0) return 1;
  const { measured, ruleVerdicts } = splitRuleVerdicts(legitimate);
  const scores = learned
    .predict(measured)
    .filter((_, at) => at % 2 === 1 && ruleVerdicts[at >> 1] === RULE_VERDICT.none)
    .sort();
  const ruledPhishing = ruleVerdicts.filter((ruleVerdict) => ruleVerdict === RULE_VERDICT.phishing).length;
  const allowed = Math.max(0, Math.floor(rate * legitimate.rows) - ruledPhishing);
  return Math.max(1, oddsOf(scores.at(-1 - allowed) ?? 0) * MARGIN);
}

function predictorOf({ predictor }: Model): PhishPredictor {
  if (predictor instanceof PhishPredictor) return predictor;
  throw new InputError("this is no phishing model; make one with `fitPhishModel`");
}

export function findThreshold(model: Model, legitimateUrls: readonly string[], rate: number): number {
  const { learned } = predictorOf(model);
  const extractor = new Extractor(model);
  const features = extractor.extract(legitimateUrls.map((url) => ({ facts: readUrl(url, extractor.lexicon) })));
  return thresholdOdds(learned, features, rate);
}

export function raiseThreshold(model: Model, odds: number): Model {
  const { learned, thresholdOdds: present, temperature } = predictorOf(model);
  return odds > present ? { ...model, predictor: new PhishPredictor(learned, odds, temperature) } : model;
}
