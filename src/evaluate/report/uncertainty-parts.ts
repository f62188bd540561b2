import { formatCount } from "../../core/format-count.ts";
import { type Interval, rowsToShow } from "../../metrics/intervals.ts";
import type { CurveAssessment } from "../assessment.ts";
import type { Comparison } from "../comparison.ts";
import { FIGURE_NAMES, type FigureName, INTERVAL_FIGURES } from "../figures.ts";
import type { TrialSummary } from "../trials.ts";
import { decimal, formatFigure, percent } from "./parts.ts";
import type { ReportPart, TablePart, TextPart } from "./report.ts";

const TEST_WORDS = {
  McNemar: "McNemar's exact test on the test rows",
  "corrected t": "a paired t-test over the folds, corrected for the training rows that they share",
};
/** More folds than this are listed on the page alone. */
const LISTED_FOLDS = 20;

export function formatInterval(figure: FigureName, { low, high }: Interval): string {
  return Number.isNaN(low) ? "-" : `${formatFigure(figure, low)} to ${formatFigure(figure, high)}`;
}

/** Says why recall is missing at some false-alarm rates. */
export function unsupportedRates({ atFalseAlarmRates, negatives }: CurveAssessment): TextPart[] {
  const limits = atFalseAlarmRates.filter(({ recall }) => Number.isNaN(recall)).map(({ limit }) => limit);
  if (limits.length === 0) return [];
  const needs = limits.map((limit) => `${percent(limit)} takes ${formatCount(rowsToShow(limit))}`).join(", and ");
  return [
    { type: "text", text: `${formatCount(negatives)} normal rows are too few for some false-alarm rates: ${needs}.` },
  ];
}

/** A figure of one split. A false-alarm rate needs enough normal rows to tell 10% from none. */
export function splitFigure(figure: FigureName, value: number, { testRows, testAttacks = 0 }: TrialSummary): string {
  return formatFigure(figure, figure === "falseAlarmRate" && testRows - testAttacks < rowsToShow(0.1) ? NaN : value);
}

/** The sizes of the folds of the first repeat. */
export function foldTable({ splits, entries, best }: Comparison): TablePart {
  const { figures } = entries.find(({ name }) => name === best) ?? entries[0];
  const first = splits.filter(({ repeat }) => repeat === 1);
  const detects = first.some(({ testAttacks }) => testAttacks !== undefined);
  const shown: FigureName[] = detects ? ["detectionRate", "falseAlarmRate"] : ["accuracy"];
  const rows = first.map(({ name, trainRows, testRows, testAttacks }, at) => [
    name,
    ...[trainRows, testRows, ...(detects ? [testAttacks ?? 0] : [])].map(formatCount),
    ...shown.map((figure) => splitFigure(figure, figures[figure].values[at], first[at])),
  ]);
  const sizes = ["Training rows", "Test rows", ...(detects ? ["Attacks"] : [])];
  const head = ["Split", ...sizes, ...shown.map((figure) => `${FIGURE_NAMES[figure]} (${best})`)];
  return { type: "table", title: "Folds", head, rows, pageOnly: first.length > LISTED_FOLDS };
}

function testParts({ pairedTests, best }: Comparison): ReportPart[] {
  if (pairedTests.length === 0) return [];
  const [{ method, figure }] = pairedTests;
  const rows = pairedTests.map(({ name, difference, p }) => [
    name,
    formatFigure(figure, difference),
    p < 1e-4 ? Math.max(p, 1e-15).toExponential(0) : decimal(p),
  ]);
  const corrected = pairedTests.length > 1 ? ", with Holm's correction" : "";
  return [
    {
      type: "table",
      title: "Paired tests",
      head: [`Against ${best}`, `Difference in ${FIGURE_NAMES[figure]}`, "p"],
      rows,
    },
    { type: "text", text: `p is from ${TEST_WORDS[method]}${corrected}. Above 0.05, the difference may be chance.` },
  ];
}

export function intervalParts(comparison: Comparison): ReportPart[] {
  const { entries } = comparison;
  const shown = INTERVAL_FIGURES.filter((figure) => entries.some(({ estimates }) => estimates[figure].low >= -1));
  const rows = entries.map(({ name, estimates }) => [name, ...shown.map((one) => formatInterval(one, estimates[one]))]);
  const head = ["Learner", ...shown.map((figure) => FIGURE_NAMES[figure])];
  return [{ type: "table", head, rows }, ...testParts(comparison)];
}
