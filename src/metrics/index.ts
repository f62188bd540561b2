export type { Interval } from "./intervals.ts";
export { attackRanking, classRanking, type OperatingPoint, Ranking } from "./ranking.ts";
export { sampleClasses, sampleRows } from "./sample.ts";
export {
  type ClassScores,
  type ConfusionMatrix,
  type Criterion,
  type DetectionScores,
  type Scores,
  scoreConfusion,
  scoreLabels,
  scoreProbabilities,
  type Truth,
} from "./scores.ts";
export {
  foldSplits,
  holdoutSplit,
  type LabelledRows,
  type Split,
  type SplitMode,
  type SplitOptions,
} from "./splits.ts";
export { type Spread, spreadOf } from "./spread.ts";
