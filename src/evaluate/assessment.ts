import { rowsToShow } from "../metrics/intervals.ts";
import { attackRanking, classRanking, type OperatingPoint, type Ranking } from "../metrics/ranking.ts";
import { type ClassScores, type Scores, scoreLabels, type Truth } from "../metrics/scores.ts";
import { spreadOf } from "../metrics/spread.ts";
import { ATTACK, type Outcome } from "./outcome.ts";

const FALSE_ALARM_RATES = [0.001, 0.01];
const CURVE_RESOLUTION = 0.004;
const NO_POINT: OperatingPoint = { threshold: NaN, recall: NaN, falseAlarmRate: NaN, precision: NaN };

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
  /** How many rows are of the rest. */
  readonly negatives: number;
  readonly rocArea: number;
  readonly rocAreaError: number;
  readonly averagePrecision: number;
  /** A point is NaN where there are too few `negatives` to show so low a rate. */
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
  const { negatives, rocArea, rocAreaError, averagePrecision } = ranking;
  const atFalseAlarmRates = rates.map((limit) => ({
    limit,
    ...(negatives >= rowsToShow(limit) ? ranking.atFalseAlarmRate(limit) : NO_POINT),
  }));
  const points = ranking.curve(CURVE_RESOLUTION);
  return [{ positive, negatives, rocArea, rocAreaError, averagePrecision, atFalseAlarmRates, points }];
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
