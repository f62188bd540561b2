import * as v from "valibot";
import type { Features, Predictor, PredictorShape, RestorePredictor, Stored } from "../predictor.ts";
import { restorePredictor, storePredictor } from "../stored-predictor.ts";

/** The values of a phishing model's last feature, which says whether a fixed rule settles the verdict. */
export const RULE_VERDICT = { legitimate: -1, none: 0, phishing: 1, notUrl: 2, opaque: 3 } as const;

const CERTAIN = 1e-6;
const RULED_MARGIN = 0.05;
const UNDECIDED = 0.499;

export function oddsOf(probability: number): number {
  const bounded = Math.min(1 - CERTAIN, Math.max(CERTAIN, probability));
  return bounded / (1 - bounded);
}

/** Parts the last feature from those that the learner takes. */
export function splitRuleVerdicts({ rows, columns, categoryCounts }: Features) {
  const measured: Features = { rows, columns: columns.slice(0, -1), categoryCounts: categoryCounts.slice(0, -1) };
  return { measured, ruleVerdicts: columns[columns.length - 1] };
}

function applyRuleVerdict(score: number, ruleVerdict: number): number {
  if (ruleVerdict === RULE_VERDICT.legitimate) return score * RULED_MARGIN;
  if (ruleVerdict === RULE_VERDICT.phishing) return 1 - (1 - score) * RULED_MARGIN;
  if (ruleVerdict === RULE_VERDICT.opaque) return score * UNDECIDED;
  return ruleVerdict === RULE_VERDICT.notUrl ? UNDECIDED : score;
}

/**
 * Rescales a learner's odds so that its threshold falls at 0.5, and applies the rule verdicts. Both happen here so that
 * `weir phish`, `weir predict` and `weir evaluate` give one verdict.
 */
export class PhishPredictor implements Predictor {
  readonly kind = "phish";
  readonly importances: Float32Array | undefined;

  /** `learned` takes every feature but the rule verdict. The first class is legitimate and the second is phishing. */
  constructor(
    readonly learned: Predictor,
    readonly thresholdOdds: number,
    /** Divides the log odds from the threshold, so that sure scores do not all round to 0 or 1. */
    readonly temperature: number,
  ) {
    this.importances = learned.importances && Float32Array.of(...learned.importances, 0);
  }

  predict(features: Features): Float32Array {
    const { rows } = features;
    const { measured, ruleVerdicts } = splitRuleVerdicts(features);
    const learned = this.learned.predict(measured);
    const probabilities = new Float32Array(2 * rows);
    for (let row = 0; row < rows; row++) {
      const odds = oddsOf(learned[2 * row + 1]);
      const score = applyRuleVerdict(
        1 / (1 + (this.thresholdOdds / odds) ** (1 / this.temperature)),
        ruleVerdicts[row],
      );
      probabilities[2 * row + 1] = score;
      probabilities[2 * row] = 1 - score;
    }
    return probabilities;
  }

  store(): Stored {
    return { learned: storePredictor(this.learned), thresholdOdds: this.thresholdOdds, temperature: this.temperature };
  }
}

const State = v.object({
  learned: v.unknown(),
  thresholdOdds: v.pipe(v.number(), v.finite(), v.minValue(CERTAIN)),
  temperature: v.optional(v.pipe(v.number(), v.minValue(1), v.maxValue(100)), 1),
});
const Shape = v.object({ featureCount: v.pipe(v.number(), v.minValue(2)), classCount: v.literal(2) });

function parse(stored: unknown, shape: PredictorShape) {
  const { featureCount, classCount } = v.parse(Shape, shape);
  return { ...v.parse(State, stored), learnedShape: { featureCount: featureCount - 1, classCount } };
}

/** Restores at once, for a bundled model whose learner is known and is itself restored at once. */
export function restoreOver(restoreLearned: RestorePredictor): RestorePredictor {
  return (stored, shape) => {
    const { learned, learnedShape, thresholdOdds, temperature } = parse(stored, shape);
    const predictor = restoreLearned((learned as { state: unknown }).state, learnedShape) as Predictor;
    return new PhishPredictor(predictor, thresholdOdds, temperature);
  };
}

const restore: RestorePredictor = async (stored, shape) => {
  const { learned, learnedShape, thresholdOdds, temperature } = parse(stored, shape);
  return new PhishPredictor(await restorePredictor(learned, learnedShape), thresholdOdds, temperature);
};
export default restore;
