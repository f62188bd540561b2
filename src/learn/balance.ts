import { deriveSeed, Random } from "../core/random.ts";
import { countCodes, rowIndices, rowsWhere, sharedArray } from "../table/arrays.ts";
import { listNames } from "../table/column-names.ts";
import type { FitContext, TrainingSet } from "./learner.ts";
import { classWeights, trainingRows } from "./training-set.ts";

export const BALANCES = ["none", "weights", "oversample"] as const;

/** Copies are bounded, since one huge class would otherwise multiply the table by the number of classes. */
const MAX_ADDED_CELLS = 2 ** 28;
const OVERSAMPLING_STREAM = 0x0b5a;
/** A class is rare when the largest has this many times its rows. */
const RARE_RATIO = 100;

/** The recipe that did best on validation rows, for a table with rare classes. docs/studies.md has its figures. */
export function rareClassAdvice({ labels, classCount }: TrainingSet, classes: readonly string[]): string | undefined {
  const counts = countCodes(labels, classCount);
  const largest = Math.max(...counts);
  const rare = classes.filter((_, label) => counts[label] > 0 && counts[label] * RARE_RATIO < largest);
  if (rare.length === 0) return undefined;
  const recipe = "--balance weights --set features=0.5";
  return `Rare classes: ${listNames(rare, 5)}. ${recipe} tends to find more of them, and can raise false alarms.`;
}

/** Weighs rows so that every class counts the same in total, and the total stays as it was. */
export function weighClasses(data: TrainingSet): TrainingSet {
  const { labels } = data;
  const totals = classWeights(data);
  const share = totals.reduce((sum, total) => sum + total) / totals.filter((total) => total > 0).length;
  const weights = sharedArray(Float32Array, labels.length);
  for (let row = 0; row < labels.length; row++)
    weights[row] = ((data.weights?.[row] ?? 1) * share) / (totals[labels[row]] || 1);
  return { ...data, weights };
}

/** Adds random copies of the rows of each smaller class until it is as large as the largest. */
export function oversample(data: TrainingSet, { seed, onNotice }: FitContext): TrainingSet {
  const { labels, features } = data;
  const counts = [...countCodes(labels, data.classCount)];
  const shortfalls = (size: number): number[] => counts.map((count) => (count > 0 ? Math.max(0, size - count) : 0));
  const added = (size: number): number => shortfalls(size).reduce((sum, count) => sum + count);
  const largest = Math.max(...counts);
  let size = largest;
  while (added(size) * features.columns.length > MAX_ADDED_CELLS) size = Math.floor(size * 0.9);
  if (size < largest) onNotice?.(`To bound memory, small classes are oversampled to ${size} rows, not ${largest}.`);
  const random = new Random(deriveSeed(seed, OVERSAMPLING_STREAM));
  const rows = rowIndices(labels.length + added(size));
  let end = labels.length;
  for (const [label, shortfall] of shortfalls(size).entries()) {
    const members = rowsWhere(labels.length, (row) => labels[row] === label);
    for (let copy = 0; copy < shortfall; copy++) rows[end++] = random.pick(members);
  }
  return trainingRows(data, rows);
}
