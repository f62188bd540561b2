import { formatCount } from "../../core/format-count.ts";
import { fileNames } from "../../model/describe-model.ts";
import { type Comparison, type ComparisonEntry, CRITERION_FIGURES } from "../comparison.ts";
import { FIGURE_NAMES, type FigureName } from "../figures.ts";
import {
  classTable,
  confusionPlot,
  curvePlots,
  formatFigure,
  historyPlots,
  importancePlots,
  type NamedCurve,
  percent,
} from "./parts.ts";
import type { LinePlot, Report, ReportPart, ReportSection, SpreadPlot, TablePart, TextPart } from "./report.ts";
import { foldTable, intervalParts, splitFigure, unsupportedRates } from "./uncertainty-parts.ts";

const USUAL_FIGURES: FigureName[] = ["accuracy", "macroF1", "mcc", "detectionRate", "falseAlarmRate", "fitSeconds"];
const FURTHER_FIGURES: FigureName[] = [
  "macroPrecision",
  "macroRecall",
  "rocArea",
  "averagePrecision",
  "features",
  "predictSeconds",
];
const MAX_CURVES = 8;
const SPLIT_WORDS = {
  stratified: "stratified, with copies of a row kept together",
  random: "stratified at random",
  time: "each tested on rows later than its training rows",
  order: "each tested on rows that follow its training rows in the files",
  file: "each tested on files that it was not trained on",
  grouped: "with each group kept together",
  family: "each leaving out one attack family, scored as attack against normal",
  "test-table": "tested on a separate table",
};

/** A mean has its deviation beside it. A pooled figure has none. */
function formatCell(figure: FigureName, { figures, estimates }: ComparisonEntry, pooled: boolean): string {
  const [{ value }, { deviation, values }] = [estimates[figure], figures[figure]];
  const isScore = figure !== "features" && !figure.endsWith("Seconds");
  const shown = isScore && !pooled && values.length > 1 && !Number.isNaN(value) ? [value, deviation] : [value];
  return shown.map((part) => formatFigure(figure, part)).join(" ± ");
}

export function describeSplits({ rows, splits, split }: Comparison): string {
  return `${formatCount(rows)} rows; ${splits.length} split${splits.length > 1 ? "s" : ""}, ${SPLIT_WORDS[split]}`;
}

/** Each entry's figures, as means over the splits or pooled, with the majority baseline last. */
export function comparisonTable(comparison: Comparison, wanted: readonly FigureName[] = USUAL_FIGURES): TablePart {
  const entries = [...comparison.entries, comparison.baseline];
  const shown = wanted.filter((figure) => entries.some(({ figures }) => !Number.isNaN(figures[figure].mean)));
  return {
    type: "table",
    head: ["Learner", ...shown.map((figure) => FIGURE_NAMES[figure])],
    rows: entries.map((entry) => [entry.name, ...shown.map((figure) => formatCell(figure, entry, comparison.pooled))]),
    highlight: entries.findIndex(({ name }) => name === comparison.best),
  };
}

export function spreadPlot({ entries }: Comparison, figure: FigureName): SpreadPlot {
  const rows = entries.map(({ name, figures }) => ({ name, values: figures[figure].values }));
  return { type: "spread", title: `${FIGURE_NAMES[figure]} in each split`, label: FIGURE_NAMES[figure], rows };
}

/** One figure against one numeric setting of the grid, with a band from the lowest split to the highest. */
export function sweepPlot({ entries }: Comparison, setting: string, figure: FigureName): LinePlot {
  const swept = entries.filter(({ point }) => setting in point);
  const lineOf = ({ candidate, point }: ComparisonEntry): string =>
    [candidate, ...Object.entries(point).flatMap(([name, value]) => (name === setting ? [] : `${name}=${value}`))].join(
      " ",
    );
  const series = [...new Set(swept.map(lineOf))].map((name) => ({
    name,
    points: swept
      .filter((entry) => lineOf(entry) === name)
      .map(({ point, figures: { [figure]: of } }) => ({
        x: Number(point[setting]),
        y: of.mean,
        low: of.min,
        high: of.max,
      }))
      .sort((a, b) => a.x - b.x),
  }));
  const label = FIGURE_NAMES[figure];
  return { type: "lines", title: `${label} against ${setting}`, x: { label: setting }, y: { label }, series };
}

function numericSettings({ entries }: Comparison): string[] {
  const values = entries.flatMap(({ point }) => Object.entries(point));
  const names = [...new Set(values.map(([name]) => name))];
  return names.filter((name) => values.every(([other, value]) => other !== name || Number.isFinite(Number(value))));
}

/** What became of the rows that stand on both sides of a split, and which entries are missing. */
export function omissionRemarks({ splits, split, failures }: Comparison): TextPart[] {
  const first = splits.filter(({ repeat }) => repeat === 1);
  const total = (field: "testRows" | "seenInTraining" | "repeatsLeftOut"): number =>
    first.reduce((sum, one) => sum + one[field], 0);
  const [tested, seen, leftOut] = [total("testRows"), total("seenInTraining"), total("repeatsLeftOut")];
  const parts: TextPart[] = [];
  const say = (type: TextPart["type"], text: string) => parts.push({ type, text });
  for (const { name, reason } of failures) say("caution", `${name} is left out: ${reason}`);
  if (seen > 0)
    say(
      "caution",
      `${formatCount(seen)} of the ${formatCount(tested)} test rows (${percent(seen / tested)}) repeat a training row.`,
    );
  if (leftOut > 0) {
    const [side, other] = split === "family" ? ["training", "test"] : ["test", "training"];
    say("text", `${formatCount(leftOut)} ${side} rows were left out for repeating a ${other} row.`);
  }
  return parts;
}

function remarks({ split, splits, pooled, binary, entries, best, criterion }: Comparison): TextPart[] {
  const parts: TextPart[] = [];
  const say = (type: TextPart["type"], text: string) => parts.push({ type, text });
  if (pooled) say("text", "The folds are unequal in size or in kind, so cells are pooled over all test rows.");
  else if (splits.length > 1) say("text", "Cells are the mean and standard deviation over the splits.");
  if (binary && split !== "family")
    say("text", "An anomaly is no named attack, so all are scored as attack against normal.");
  if (entries.length > 1) say("text", `Best by ${FIGURE_NAMES[CRITERION_FIGURES[criterion]]}: ${best}.`);
  if (entries.some(({ point }) => Object.keys(point).length > 0)) {
    say("caution", "The best of a grid is chosen on these test rows, which flatters it; --nested tunes without them.");
  }
  for (const { name, chosen } of entries) if (chosen) say("text", `${name} chose: ${chosen.join("; ")}.`);
  return parts;
}

function familyParts({ splits, entries }: Comparison): ReportPart[] {
  const rows = splits.flatMap((split, at) =>
    entries.map(({ name, figures }) => [
      split.name,
      name,
      formatCount(split.familyRows ?? 0),
      percent(figures.detectionRate.values[at]),
      splitFigure("falseAlarmRate", figures.falseAlarmRate.values[at], split),
    ]),
  );
  return [{ type: "table", head: ["Family left out", "Learner", "Its rows", "Detection", "False alarms"], rows }];
}

/** The curves, for `curvePlots`, of the entries that have just one. */
export function entryCurves(entries: readonly ComparisonEntry[]): NamedCurve[] {
  return entries.flatMap(({ name, pooled }) => (pooled.curves.length === 1 ? [[name, pooled.curves[0]] as const] : []));
}

function recallTables(curves: readonly NamedCurve[]): ReportPart[] {
  if (curves.length === 0) return [];
  const limits = curves[0][1].atFalseAlarmRates.map(({ limit }) => `Recall at ${percent(limit)} false alarms`);
  const notes = unsupportedRates(curves[0][1]).map((note) => ({ ...note, pageOnly: true }));
  const rows = curves.map(([name, curve]) => [name, ...curve.atFalseAlarmRates.map(({ recall }) => percent(recall))]);
  return [{ type: "table", title: "Recall", head: ["Learner", ...limits], rows, pageOnly: true }, ...notes];
}

function bestSection({ name, pooled, importances }: ComparisonEntry): ReportSection {
  const details = [classTable(pooled), confusionPlot(pooled)].map((part) => ({ ...part, pageOnly: true }));
  return { heading: `${name}, over all test rows`, parts: [...details, ...importancePlots(importances)] };
}

export function comparisonReport(comparison: Comparison): Report {
  const { split, splits, entries, criterion } = comparison;
  const figure = CRITERION_FIGURES[criterion];
  const ranked = entries.toSorted((a, b) => b.estimates[figure].value - a.estimates[figure].value);
  const leaders = ranked.slice(0, MAX_CURVES);
  const curves = entryCurves(leaders);
  const showsFolds = split !== "family" && (comparison.pooled || ["time", "order", "file"].includes(split));
  const further = { ...comparisonTable(comparison, FURTHER_FIGURES), title: "Further results", pageOnly: true };
  const spreads = [figure, figure === "macroF1" ? "mcc" : "macroF1"] as const;
  const sweeps = numericSettings(comparison).flatMap((setting) =>
    [figure, "fitSeconds" as const].map((shown) => sweepPlot(comparison, setting, shown)),
  );
  return {
    title: `Learners compared on ${fileNames(comparison).join(", ")}`,
    subtitle: describeSplits(comparison),
    sections: [
      { parts: [comparisonTable(comparison), ...remarks(comparison), ...omissionRemarks(comparison), further] },
      { heading: "Each split", parts: showsFolds ? [foldTable(comparison)] : [] },
      { heading: "95% confidence intervals", parts: intervalParts(comparison) },
      { heading: "Families that the model never saw", parts: split === "family" ? familyParts(comparison) : [] },
      { heading: "Spread", parts: splits.length > 1 ? spreads.map((shown) => spreadPlot(comparison, shown)) : [] },
      { heading: "Settings", parts: sweeps },
      { heading: "Curves, over all test rows", parts: [...curvePlots(curves), ...recallTables(curves)] },
      bestSection(ranked[0]),
      {
        heading: "Training, in the first split",
        parts: leaders.flatMap(({ name, history }) => historyPlots(history, name)),
      },
    ],
  };
}
