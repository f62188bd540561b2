export type { Assessment, ClassAssessment, CurveAssessment } from "./assessment.ts";
export { type ComparedCandidate, type CompareOptions, compareLearners, type FeatureChooser } from "./compare.ts";
export type { Comparison, ComparisonEntry } from "./comparison.ts";
export { type EvaluateOptions, type Evaluation, evaluateModel } from "./evaluate-model.ts";
export { FIGURE_NAMES, type FigureName } from "./figures.ts";
export {
  comparisonReport,
  comparisonTable,
  describeSplits,
  entryCurves,
  formatFigure,
  omissionRemarks,
  spreadPlot,
  sweepPlot,
} from "./report/comparison-report.ts";
export { evaluationReport } from "./report/evaluation-report.ts";
export { classTable, confusionPlot, curvePlots, historyPlots, importancePlots } from "./report/parts.ts";
export type { BarPlot, LinePlot, Report, ReportPart, ReportSection, TablePart } from "./report/report.ts";
export { renderReport, writeReport } from "./report/write-report.ts";
