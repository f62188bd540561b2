import { likeliestClasses } from "../model/predict.ts";

/** Row counts: `matrix[true class][predicted class]`. */
export type ConfusionMatrix = readonly (readonly number[])[];

export interface ClassScores {
  /** How many rows truly belong to the class, and how many were given to it. */
  readonly rows: number;
  readonly predicted: number;
  readonly precision: number;
  readonly recall: number;
  readonly f1: number;
}

/** Attack against normal. An attack counts as detected even when it is given to the wrong attack class. */
export interface DetectionScores {
  readonly attacks: number;
  readonly normals: number;
  readonly accuracy: number;
  readonly precision: number;
  /** Recall of the attack rows. It and the miss rate are NaN without attack rows. */
  readonly detectionRate: number;
  readonly missRate: number;
  /** NaN without normal rows. */
  readonly falseAlarmRate: number;
  readonly f1: number;
  readonly mcc: number;
}

export interface Scores {
  readonly rows: number;
  readonly accuracy: number;
  /** Macro means run over the classes that occur in the truth or the predictions, as scikit-learn's do. */
  readonly macroPrecision: number;
  readonly macroRecall: number;
  readonly macroF1: number;
  readonly mcc: number;
  readonly perClass: readonly ClassScores[];
  readonly confusion: ConfusionMatrix;
  /** Absent when no class means "no attack". */
  readonly detection?: DetectionScores;
}

const total = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0);
const shareOrZero = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);

function confusionMatrix(truth: ArrayLike<number>, predicted: ArrayLike<number>, classCount: number): number[][] {
  const matrix = Array.from({ length: classCount }, () => new Array<number>(classCount).fill(0));
  for (let row = 0; row < truth.length; row++) matrix[truth[row]][predicted[row]]++;
  return matrix;
}

/** A class's rows, the rows that were given to it, and those that are both. */
interface ClassCounts extends Pick<ClassScores, "rows" | "predicted"> {
  readonly right: number;
}

function classCounts(confusion: ConfusionMatrix, index: number): ClassCounts {
  const predicted = total(confusion.map((counts) => counts[index]));
  return { rows: total(confusion[index]), predicted, right: confusion[index][index] };
}

function classScores({ rows, predicted, right }: ClassCounts): ClassScores {
  return {
    rows,
    predicted,
    precision: shareOrZero(right, predicted),
    recall: shareOrZero(right, rows),
    f1: shareOrZero(2 * right, rows + predicted),
  };
}

/** Gorodkin's form for any number of classes; 0 when either side is constant. */
function matthewsCorrelation(perClass: readonly ClassScores[], rows: number, right: number): number {
  const covariance = right * rows - total(perClass.map((scores) => scores.rows * scores.predicted));
  const truthSpread = rows ** 2 - total(perClass.map((scores) => scores.rows ** 2));
  const predictedSpread = rows ** 2 - total(perClass.map((scores) => scores.predicted ** 2));
  return shareOrZero(covariance, Math.sqrt(truthSpread * predictedSpread));
}

function detectionScores(confusion: ConfusionMatrix, normalClass: number): DetectionScores {
  const { rows: normals, predicted: passed } = classCounts(confusion, normalClass);
  const attacks = total(confusion.map(total)) - normals;
  const rightlyPassed = confusion[normalClass][normalClass];
  const falseAlarms = normals - rightlyPassed;
  const missed = passed - rightlyPassed;
  const { accuracy, mcc, perClass } = scoreConfusion([
    [rightlyPassed, falseAlarms],
    [missed, attacks - missed],
  ]);
  return {
    attacks,
    normals,
    accuracy,
    precision: perClass[1].precision,
    detectionRate: (attacks - missed) / attacks,
    missRate: missed / attacks,
    falseAlarmRate: falseAlarms / normals,
    f1: perClass[1].f1,
    mcc,
  };
}

export function scoreCounts(counts: readonly ClassCounts[]): Omit<Scores, "confusion" | "detection"> {
  const perClass = counts.map(classScores);
  const occurring = perClass.filter((scores) => scores.rows + scores.predicted > 0);
  const macro = (name: keyof ClassScores): number =>
    shareOrZero(total(occurring.map((scores) => scores[name])), occurring.length);
  const [rows, right] = [total(counts.map((own) => own.rows)), total(counts.map((own) => own.right))];
  return {
    rows,
    accuracy: shareOrZero(right, rows),
    macroPrecision: macro("precision"),
    macroRecall: macro("recall"),
    macroF1: macro("f1"),
    mcc: matthewsCorrelation(perClass, rows, right),
    perClass,
  };
}

export function scoreConfusion(confusion: ConfusionMatrix, normalClass?: number): Scores {
  return {
    ...scoreCounts(confusion.map((_, index) => classCounts(confusion, index))),
    confusion,
    detection: normalClass === undefined ? undefined : detectionScores(confusion, normalClass),
  };
}

/** True class indices. A `TrainingSet` is one. */
export interface Truth {
  readonly labels: Int32Array;
  readonly classCount: number;
  readonly normalClass?: number;
}

export function scoreLabels({ labels, classCount, normalClass }: Truth, predicted: ArrayLike<number>): Scores {
  return scoreConfusion(confusionMatrix(labels, predicted, classCount), normalClass);
}

/** Scores a predictor's output by each row's most likely class. */
export function scoreProbabilities(truth: Truth, probabilities: Float32Array): Scores {
  return scoreLabels(truth, likeliestClasses(probabilities, truth.classCount));
}

/** The figures by which settings can be chosen and learners ordered; higher is better in each. */
export const CRITERIA = {
  mcc: (scores: Scores) => scores.mcc,
  accuracy: (scores: Scores) => scores.accuracy,
  "macro-f1": (scores: Scores) => scores.macroF1,
};

export type Criterion = keyof typeof CRITERIA;
export const CRITERION_NAMES = Object.keys(CRITERIA) as Criterion[];
