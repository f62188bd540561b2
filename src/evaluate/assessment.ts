import { attackRanking, classRanking, type OperatingPoint, type Ranking } from "../metrics/ranking.ts";
import { type ClassScores, type Scores, scoreLabels, type Truth } from "../metrics/scores.ts";
import { spreadOf } from "../metrics/spread.ts";
import { ATTACK, type Outcome } from "./outcome.ts";

const FALSE_ALARM_RATES = [0.001, 0.01];
const CURVE_RESOLUTION = 0.004;

export interface ClassAssessment extends ClassScores {
  readonly name: string;
  /** This class against the rest. */
  readonly rocArea: number;
  readonly averagePrecision: number;
  /** The share of its rows that were given to any attack class. */
  readonly flagged?: number;
}

/** How well the scores put the rows of `positive` above the rest. */
export interface CurveAssessment {
  readonly positive: string;
  readonly rocArea: number;
  readonly averagePrecision: number;
  readonly atFalseAlarmRates: readonly (OperatingPoint & { readonly limit: number })[];
  /** Thinned for plotting; the areas come from every point. */
  readonly points: readonly OperatingPoint[];
}

/** Every figure for one set of predictions. One that the rows cannot give is NaN, which JSON shows as null. */
export interface Assessment extends Scores {
  readonly perClass: readonly ClassAssessment[];
  /** The mean over `curves`. */
  readonly rocArea: number;
  readonly averagePrecision: number;
  /** Attack against normal; without a normal class, the second of two classes, or each of several against the rest. */
  readonly curves: readonly CurveAssessment[];
}

function assessCurve(positive: string, ranking: Ranking, rates: readonly number[]): CurveAssessment[] {
  if (ranking.positives === 0 || ranking.negatives === 0) return [];
  const { rocArea, averagePrecision } = ranking;
  const atFalseAlarmRates = rates.map((limit) => ({ limit, ...ranking.atFalseAlarmRate(limit) }));
  return [{ positive, rocArea, averagePrecision, atFalseAlarmRates, points: ranking.curve(CURVE_RESOLUTION) }];
}

export function assess(outcome: Outcome, rates: readonly number[] = FALSE_ALARM_RATES): Assessment {
  const { classes, labels, probabilities } = outcome;
  const normalClass = outcome.normalClass === undefined ? undefined : classes.indexOf(outcome.normalClass);
  const truth: Truth = { labels, classCount: classes.length, normalClass };
  const scores = scoreLabels(truth, outcome.predicted);
  const curves =
    normalClass === undefined ? [] : assessCurve(ATTACK, attackRanking(truth, probabilities, normalClass), rates);
  const perClass = scores.perClass.map((own, index): ClassAssessment => {
    const name = classes[index];
    if (own.rows === 0) return { name, ...own, rocArea: NaN, averagePrecision: NaN };
    const ranking = classRanking(truth, probabilities, index);
    if (normalClass === undefined && (index > 0 || classes.length > 2))
      curves.push(...assessCurve(name, ranking, rates));
    const flagged = normalClass === undefined ? undefined : 1 - scores.confusion[index][normalClass] / own.rows;
    return { name, ...own, rocArea: ranking.rocArea, averagePrecision: ranking.averagePrecision, flagged };
  });
  const meanOf = (area: "rocArea" | "averagePrecision"): number => spreadOf(curves.map((curve) => curve[area])).mean;
  return { ...scores, perClass, rocArea: meanOf("rocArea"), averagePrecision: meanOf("averagePrecision"), curves };
}
