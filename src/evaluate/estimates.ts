import { type Interval, NO_INTERVAL } from "../metrics/intervals.ts";
import { type ConfusionMatrix, scoreConfusion } from "../metrics/scores.ts";
import { holm, mcNemar, tReach, tTail } from "../metrics/significance.ts";
import { spreadOf } from "../metrics/spread.ts";
import { type Assessment, assess } from "./assessment.ts";
import { assessedFigures, type FigureName, type Figures, mapFigures, rowIntervals } from "./figures.ts";
import { type Outcome, poolOutcomes } from "./outcome.ts";
import type { TrialSummary } from "./trials.ts";

/** A figure as a comparison reports it, with its 95% confidence interval. */
export interface Estimate extends Interval {
  readonly value: number;
}

export interface PairedTest {
  /** The entry that is tested against the best one. */
  readonly name: string;
  readonly method: "McNemar" | "corrected t";
  readonly figure: FigureName;
  /** This entry's figure less the best one's. */
  readonly difference: number;
  /** Two-sided, after Holm's correction for the number of entries tested. */
  readonly p: number;
}

/** One fit's test. */
export interface FoldResult {
  readonly outcome: Outcome;
  readonly assessment: Assessment;
  readonly figures: Figures;
}

/** What one entry's folds of one repeat show. */
export interface Evidence {
  /** All their test rows, scored together. */
  readonly pooled: Assessment;
  readonly values: Figures;
  /** For each fold, a value whose scatter shows how far `values` can be trusted. */
  readonly samples: readonly Figures[];
  /** Of a single split: 1 for each test row that got the right class. */
  readonly right?: Uint8Array;
}

/** Folds may differ by this share of their mean size, and a row, and still be equal. */
const EVEN = 0.1;

const mean = (values: readonly number[]): number => spreadOf(values).mean;

/** Whether the folds of a repeat differ in their rows or their attacks, so that a mean over them would mislead. */
export function areUnequal(splits: readonly TrialSummary[]): boolean {
  return splits.some(({ repeat }) =>
    (["testRows", "testAttacks"] as const).some((field) => {
      const sizes = spreadOf(splits.filter((split) => split.repeat === repeat).map((split) => split[field] ?? 0));
      return sizes.max - sizes.min > 1 + EVEN * sizes.mean || (sizes.min === 0 && sizes.max > 0);
    }),
  );
}

const less = (whole: ConfusionMatrix, part: ConfusionMatrix): ConfusionMatrix =>
  whole.map((counts, truth) => counts.map((count, predicted) => count - part[truth][predicted]));

/** With `pool`, a fold's sample is its jackknife pseudo-value: what leaving it out does to the pooled figure. */
export function weighFolds(folds: readonly FoldResult[], pool: boolean): Evidence {
  const { outcome, assessment, figures } = folds[0];
  if (folds.length === 1) {
    const right = Uint8Array.from(outcome.labels, (label, row) => Number(label === outcome.predicted[row]));
    return { pooled: assessment, values: figures, samples: [figures], right };
  }
  const pooled = assess(poolOutcomes(folds.map((fold) => fold.outcome)));
  const means = mapFigures((name) => mean(folds.map((fold) => fold.figures[name])));
  if (!pool) return { pooled, values: means, samples: folds.map((fold) => fold.figures) };
  const values = { ...means, ...assessedFigures(pooled) };
  const normalClass = outcome.normalClass === undefined ? undefined : outcome.classes.indexOf(outcome.normalClass);
  const samples = folds.map((fold) => {
    const scores = scoreConfusion(less(pooled.confusion, fold.assessment.confusion), normalClass);
    const rest: Partial<Figures> = assessedFigures({ ...scores, rocArea: NaN, averagePrecision: NaN });
    return mapFigures((name) => folds.length * values[name] - (folds.length - 1) * (rest[name] ?? NaN));
  });
  return { pooled, values, samples };
}

/**
 * Nadeau and Bengio's standard error, which allows for the training rows that folds share. Repeats reuse the same
 * rows, so they steady it and do not shrink it.
 */
function standardError(repeats: readonly (readonly number[])[], splits: readonly TrialSummary[]): number {
  if (repeats.flat().some(Number.isNaN)) return NaN;
  const overlap = mean(splits.map(({ testRows }) => testRows)) / mean(splits.map(({ trainRows }) => trainRows));
  return Math.sqrt(
    mean(repeats.map((samples) => spreadOf(samples).deviation ** 2)) * (1 / repeats[0].length + overlap),
  );
}

/** An interval is never narrower than the test rows alone would make it, even if every fold gives the same figure. */
export function estimateFigures(repeats: readonly Evidence[], splits: readonly TrialSummary[]): Figures<Estimate> {
  const byRows = repeats.map(({ pooled }) => rowIntervals(pooled));
  const folds = repeats[0].samples.length;
  const reach = folds > 1 ? tReach(folds - 1) : NaN;
  return mapFigures((name) => {
    const value = mean(repeats.map(({ values }) => values[name]));
    const own = byRows.map((intervals) => intervals[name]);
    if (own[0] === undefined) return { value, ...NO_INTERVAL };
    const [low, high] = (["low", "high"] as const).map((end) => mean(own.map((interval) => interval?.[end] ?? NaN)));
    if (folds === 1) return { value, low, high };
    const samples = repeats.map((repeat) => repeat.samples.map((figures) => figures[name]));
    const margin = reach * standardError(samples, splits);
    if (Number.isNaN(margin) || (margin === 0 && Number.isNaN(low))) return { value, ...NO_INTERVAL };
    const { min, max } = spreadOf([low, high, value - margin, value + margin]);
    return { value, low: Math.max(min, name === "mcc" ? -1 : 0), high: Math.min(max, 1) };
  });
}

/** A difference must hold under every seed, so the largest p of the repeats counts. */
function testRows(own: readonly Evidence[], best: readonly Evidence[]): number {
  const values = own.map(({ right = new Uint8Array() }, at) => {
    const only = (side: number) => right.filter((mine, row) => mine === side && best[at].right?.[row] !== side).length;
    return mcNemar(only(1), only(0));
  });
  return Math.max(...values);
}

/** Tests each of `others` against `best`: on the rows of a single split, or else on the folds. */
export function pairedTests(
  others: ReadonlyMap<string, readonly Evidence[]>,
  best: readonly Evidence[],
  criterion: FigureName,
  splits: readonly TrialSummary[],
): PairedTest[] {
  const folds = best[0].samples.length;
  const tests = [...others].map(([name, own]): PairedTest => {
    const figure = folds === 1 ? "accuracy" : criterion;
    const difference = mean(own.map(({ values }, at) => values[figure] - best[at].values[figure]));
    if (folds === 1) return { name, method: "McNemar", figure, difference, p: testRows(own, best) };
    const gaps = own.map(({ samples }, at) => samples.map((one, fold) => one[figure] - best[at].samples[fold][figure]));
    const p = difference === 0 ? 1 : tTail(difference / standardError(gaps, splits), folds - 1);
    return { name, method: "corrected t", figure, difference, p };
  });
  const corrected = holm(tests.map(({ p }) => p));
  return tests.map((test, at) => ({ ...test, p: corrected[at] }));
}
