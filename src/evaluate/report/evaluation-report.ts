import { formatCount } from "../../core/format-count.ts";
import { NO_INTERVAL } from "../../metrics/intervals.ts";
import { describeThreshold, fileNames, trainingFacts } from "../../model/describe-model.ts";
import { listNames } from "../../table/column-names.ts";
import type { Evaluation } from "../evaluate-model.ts";
import { assessedFigures, FIGURE_NAMES, INTERVAL_FIGURES } from "../figures.ts";
import {
  classTable,
  confusionPlot,
  curvePlots,
  decimal,
  formatFigure,
  historyPlots,
  importancePlots,
  percent,
} from "./parts.ts";
import type { FiguresPart, Report, ReportPart, TablePart, TextPart } from "./report.ts";
import { formatInterval, unsupportedRates } from "./uncertainty-parts.ts";

function overlap({ seenInTraining: seen, rows }: Evaluation): TextPart {
  if (!seen) return { type: "text", text: "The model cannot tell which of these rows it was trained on." };
  const count = `${seen.exact ? "" : "About "}${formatCount(seen.rows)} of the ${formatCount(rows)} test rows`;
  if (seen.rows === 0) return { type: "text", text: `${count} were in training.` };
  const text = `${count} (${percent(seen.rows / rows)}) were in training, and their scores say little about new data.`;
  return { type: "caution", text };
}

function remarks(evaluation: Evaluation): TextPart[] {
  const { unseenClasses, perClass, scoredBy, model, dataSet, detection, threshold } = evaluation;
  const parts = [overlap(evaluation)];
  if (threshold) parts.push({ type: "text", text: `The model flags ${describeThreshold(threshold)}.` });
  if (scoredBy === "families") {
    const across = model.dataSet === dataSet ? "" : `Trained on ${model.dataSet} and tested on ${dataSet}. `;
    parts.push({ type: "text", text: `${across}Classes are scored by attack family.` });
  }
  if (unseenClasses.length > 0) {
    const rows = perClass.filter(({ name }) => unseenClasses.includes(name)).reduce((sum, one) => sum + one.rows, 0);
    const fate = `They count as errors${detection ? ", but as detected when flagged as any attack" : ""}.`;
    const text = `${formatCount(rows)} rows are of classes that the model never saw: ${listNames(unseenClasses)}. ${fate}`;
    parts.push({ type: "caution", text });
  }
  return parts;
}

function headline({ accuracy, macroPrecision, macroRecall, macroF1, mcc, perClass, rows }: Evaluation): FiguresPart {
  const commonest = perClass.reduce((most, one) => Math.max(most, one.rows), 0);
  return {
    type: "figures",
    figures: [
      ["Accuracy", percent(accuracy)],
      ["Commonest class", percent(commonest / rows)],
      ["Macro precision", decimal(macroPrecision)],
      ["Macro recall", decimal(macroRecall)],
      ["Macro F1", decimal(macroF1)],
      ["MCC", decimal(mcc)],
    ],
  };
}

function detectionFigures({ detection, curves, rocArea, averagePrecision }: Evaluation): FiguresPart[] {
  const figures: [string, string][] = [];
  if (detection) {
    figures.push(
      ["Detection rate", percent(detection.detectionRate)],
      ["Miss rate", percent(detection.missRate)],
      ["False-alarm rate", percent(detection.falseAlarmRate)],
      ["Attack F1", decimal(detection.f1)],
    );
  }
  if (curves.length > 0) figures.push(["ROC area", decimal(rocArea)], ["PR area", decimal(averagePrecision)]);
  return figures.length > 0 ? [{ type: "figures", figures }] : [];
}

function thresholdTables({ curves }: Evaluation): ReportPart[] {
  if (curves.length !== 1) return [];
  const rows = curves[0].atFalseAlarmRates
    .filter(({ recall }) => !Number.isNaN(recall))
    .map(({ limit, recall, precision, threshold }) => [
      percent(limit),
      percent(recall),
      ...(recall > 0 ? [decimal(precision), decimal(threshold, 6)] : ["-", "-"]),
    ]);
  const head = ["False alarms at most", "Recall", "Precision", `Probability of ${curves[0].positive} from`];
  const tables: TablePart[] = rows.length > 0 ? [{ type: "table", title: "Recall", head, rows }] : [];
  return [...tables, ...unsupportedRates(curves[0])];
}

function intervalTable(evaluation: Evaluation): TablePart {
  const values = assessedFigures(evaluation);
  const rows = INTERVAL_FIGURES.filter((figure) => !Number.isNaN(values[figure])).map((figure) => [
    FIGURE_NAMES[figure],
    formatFigure(figure, values[figure]),
    formatInterval(figure, evaluation.intervals[figure] ?? NO_INTERVAL),
  ]);
  return { type: "table", head: ["Figure", "Value", "Interval"], rows };
}

function modelTable({ model }: Evaluation): TablePart {
  const rows = trainingFacts(model).filter(([, text]) => text !== "");
  return { type: "table", title: "Settings", head: ["Learner", model.learner], rows, pageOnly: true };
}

export function evaluationReport(evaluation: Evaluation): Report {
  const { model, rows, predictSeconds, curves, detection, unseenClasses, importances, history } = evaluation;
  const plots = curvePlots(curves.map((curve) => [curve.positive, curve]));
  return {
    title: `${model.learner} on ${fileNames(evaluation).join(", ")}`,
    subtitle: `${formatCount(rows)} rows, predicted in ${decimal(predictSeconds, 3)} s`,
    sections: [
      { parts: [headline(evaluation), ...remarks(evaluation)] },
      {
        heading: detection ? "Attack against normal" : "Each class against the rest",
        parts: [...detectionFigures(evaluation), ...plots, ...thresholdTables(evaluation)],
      },
      { heading: "95% confidence intervals", parts: [intervalTable(evaluation)] },
      { heading: "Classes", parts: [classTable(evaluation, unseenClasses), confusionPlot(evaluation)] },
      {
        heading: "The model",
        parts: [...importancePlots(importances), ...historyPlots(history), modelTable(evaluation)],
      },
    ],
  };
}
