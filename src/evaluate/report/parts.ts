import { formatCount } from "../../core/format-count.ts";
import type { Assessment, CurveAssessment } from "../assessment.ts";
import type { FeatureImportance, TrainingHistory } from "../evaluate-model.ts";
import type { FigureName } from "../figures.ts";
import type { BarPlot, LinePlot, LineSeries, MatrixPlot, TablePart } from "./report.ts";

const SHOWN_FEATURES = 20;
/** The end of the ROC curve that decides whether a detector is usable is too thin to see on a plain axis. */
const LOWEST_RATE = 1e-4;

export const decimal = (value: number, digits = 4): string => (Number.isNaN(value) ? "-" : value.toFixed(digits));
export const percent = (share = NaN): string => (Number.isNaN(share) ? "-" : `${(100 * share).toFixed(2)}%`);

export function formatFigure(figure: FigureName, value: number): string {
  if (figure === "features") return `${Number(value.toFixed(1))}`;
  if (figure.endsWith("Seconds")) return decimal(value, figure === "fitSeconds" ? 2 : 3);
  return /accuracy|rate/i.test(figure) ? percent(value) : decimal(value);
}

export type NamedCurve = readonly [name: string, curve: CurveAssessment];

export function classTable({ perClass, detection }: Assessment, unseen: readonly string[] = []): TablePart {
  const rows = perClass
    .filter(({ rows, predicted }) => rows + predicted > 0)
    .sort((a, b) => b.rows - a.rows)
    .map(({ name, rows, precision, recall, f1, rocArea, flagged }) => [
      unseen.includes(name) ? `${name} (unseen)` : name,
      formatCount(rows),
      ...[precision, rows > 0 ? recall : NaN, f1, unseen.includes(name) ? NaN : rocArea].map((value) => decimal(value)),
      ...(detection ? [percent(flagged)] : []),
    ]);
  const head = ["Class", "Rows", "Precision", "Recall", "F1", "ROC area", ...(detection ? ["Flagged"] : [])];
  return { type: "table", title: "Scores", head, rows };
}

export function confusionPlot({ perClass, confusion }: Assessment, title = "Confusion matrix"): MatrixPlot {
  return { type: "matrix", title, classes: perClass.map(({ name }) => name), counts: confusion };
}

/** ROC curves on a plain and a logarithmic axis, and precision-recall curves, one line for each named curve. */
export function curvePlots(curves: readonly NamedCurve[]): LinePlot[] {
  if (curves.length === 0) return [];
  const roc = curves.map(([name, { rocArea, points }]) => ({
    name: `${name} (area ${decimal(rocArea)})`,
    points: points.map(({ falseAlarmRate, recall }) => ({ x: falseAlarmRate, y: recall })),
  }));
  const precise = curves.map(([name, { averagePrecision, points }]) => ({
    name: `${name} (area ${decimal(averagePrecision)})`,
    points: points.map(({ recall, precision }) => ({ x: recall, y: precision })),
  }));
  const chance: LineSeries = { name: "chance", dashed: true, points: [0, 1].map((x) => ({ x, y: x })) };
  const unit = (label: string) => ({ label, domain: [0, 1] as const });
  const lowest = Math.min(0.1, Math.max(LOWEST_RATE, 1 / curves[0][1].negatives));
  const low = { label: "False-alarm rate", domain: [lowest, 1] as const, log: true };
  const [type, y] = ["lines", unit("Recall")] as const;
  return [
    { type, title: "ROC curve", x: unit("False-alarm rate"), y, series: [...roc, chance] },
    { type, title: "Precision-recall curve", x: y, y: unit("Precision"), series: precise, curve: "step-before" },
    { type, title: "Recall at low false-alarm rates", x: low, y, series: roc, curve: "step-after" },
  ];
}

export function importancePlots(importances: readonly FeatureImportance[], title = "Feature importance"): BarPlot[] {
  const bars = importances
    .filter(({ share }) => share > 0)
    .slice(0, SHOWN_FEATURES)
    .map(({ name, share }) => ({ name, value: 100 * share }));
  return bars.length > 0 ? [{ type: "bars", title, label: "Share of what was learned (%)", bars }] : [];
}

/** Series whose names end in the same word, such as training and validation loss, share a plot. */
export function historyPlots(history: TrainingHistory, title = "History"): LinePlot[] {
  const quantity = (name: string): string => name.slice(name.lastIndexOf(" ") + 1);
  return [...new Set(Object.keys(history).map(quantity))].map((label) => {
    const series = Object.entries(history)
      .filter(([name]) => quantity(name) === label)
      .map(([name, values]) => ({ name, points: values.map((y, at) => ({ x: at + 1, y })) }));
    const shown = series.length > 1 ? label : series[0].name;
    return { type: "lines", title: `${title}: ${shown}`, x: { label: "Epoch, round or tree" }, y: { label }, series };
  });
}
