import { areaInterval, bootstrapIntervals, type Interval, NO_INTERVAL, shareInterval } from "../metrics/intervals.ts";
import type { Scores } from "../metrics/scores.ts";
import type { Assessment } from "./assessment.ts";

/** The figures that each fold of a comparison gives, with their headings. */
export const FIGURE_NAMES = {
  accuracy: "Accuracy",
  macroPrecision: "Macro precision",
  macroRecall: "Macro recall",
  macroF1: "Macro F1",
  mcc: "MCC",
  binaryAccuracy: "Attack-or-normal accuracy",
  attackPrecision: "Attack precision",
  attackF1: "Attack F1",
  detectionRate: "Detection",
  missRate: "Miss rate",
  falseAlarmRate: "False alarms",
  rocArea: "ROC area",
  averagePrecision: "PR area",
  features: "Features",
  fitSeconds: "Fit (s)",
  predictSeconds: "Predict (s)",
} as const;

export type FigureName = keyof typeof FIGURE_NAMES;
export type Figures<Value = number> = { readonly [Name in FigureName]: Value };

export function assessedFigures(
  assessment: Scores & Pick<Assessment, "rocArea" | "averagePrecision">,
): Omit<Figures, "features" | "fitSeconds" | "predictSeconds"> {
  const { accuracy, macroPrecision, macroRecall, macroF1, mcc, detection, rocArea, averagePrecision } = assessment;
  return {
    accuracy,
    macroPrecision,
    macroRecall,
    macroF1,
    mcc,
    binaryAccuracy: detection?.accuracy ?? NaN,
    attackPrecision: detection?.precision ?? NaN,
    attackF1: detection?.f1 ?? NaN,
    detectionRate: detection?.detectionRate ?? NaN,
    missRate: detection?.missRate ?? NaN,
    falseAlarmRate: detection?.falseAlarmRate ?? NaN,
    rocArea,
    averagePrecision,
  };
}

export function mapFigures<Value>(valueFor: (name: FigureName) => Value): Figures<Value> {
  const names = Object.keys(FIGURE_NAMES) as FigureName[];
  return Object.fromEntries(names.map((name) => [name, valueFor(name)])) as Figures<Value>;
}

export const INTERVAL_FIGURES = ["accuracy", "macroF1", "mcc", "detectionRate", "falseAlarmRate", "rocArea"] as const;

/** What chance in the draw of the test rows does to a fitted model's figures, if those rows are independent. */
export function rowIntervals({ rows, accuracy, confusion, detection, curves }: Assessment): Partial<Figures<Interval>> {
  return {
    accuracy: shareInterval(accuracy, rows),
    ...bootstrapIntervals(confusion),
    detectionRate: detection ? shareInterval(detection.detectionRate, detection.attacks) : NO_INTERVAL,
    falseAlarmRate: detection ? shareInterval(detection.falseAlarmRate, detection.normals) : NO_INTERVAL,
    rocArea: curves.length === 1 ? areaInterval(curves[0].rocArea, curves[0].rocAreaError) : NO_INTERVAL,
  };
}
