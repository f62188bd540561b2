import { type Spread, spreadOf } from "../metrics/spread.ts";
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

export function assessedFigures(assessment: Assessment): Omit<Figures, "features" | "fitSeconds" | "predictSeconds"> {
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

export function spreadFigures(folds: readonly Figures[]): Figures<Spread> {
  const names = Object.keys(FIGURE_NAMES) as FigureName[];
  return Object.fromEntries(names.map((name) => [name, spreadOf(folds.map((fold) => fold[name]))])) as Figures<Spread>;
}
