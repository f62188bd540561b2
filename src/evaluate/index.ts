export type { Assessment, ClassAssessment, CurveAssessment } from "./assessment.ts";
export { type ComparedCandidate, type CompareOptions, compareLearners, type FeatureChooser } from "./compare.ts";
export type { Comparison, ComparisonEntry } from "./comparison.ts";
export type { Estimate, PairedTest } from "./estimates.ts";
export { type EvaluateOptions, type Evaluation, evaluateModel } from "./evaluate-model.ts";
export { type ExplainOptions, type Explanation, explainModel, explanationTable } from "./explain.ts";
export { FIGURE_NAMES, type FigureName } from "./figures.ts";
export {
  comparisonReport,
  comparisonTable,
  describeSplits,
  entryCurves,
  omissionRemarks,
  spreadPlot,
  sweepPlot,
} from "./report/comparison-report.ts";
export { evaluationReport } from "./report/evaluation-report.ts";
export { explanationReport } from "./report/explanation-report.ts";
export { classTable, confusionPlot, curvePlots, formatFigure, historyPlots, importancePlots } from "./report/parts.ts";
export type { BarPlot, LinePlot, Report, ReportPart, ReportSection, TablePart } from "./report/report.ts";
export { exportReport, renderReport, writeReport } from "./report/write-report.ts";
