import { Random } from "../core/random.ts";
import type { Column } from "./table.ts";

const SAMPLE_ROWS = 20_000;
const SEED = 1;

interface Guesses {
  /** Ascending. */
  readonly values: number[];
  readonly labels: number[];
}

function commonest(labels: readonly number[]): number {
  const counts = new Map<number, number>();
  let best = labels[0];
  for (const label of labels) {
    counts.set(label, (counts.get(label) ?? 0) + 1);
    if ((counts.get(label) ?? 0) > (counts.get(best) ?? 0)) best = label;
  }
  return best;
}

function learnGuesses(rows: readonly number[], valueAt: (row: number) => number, labels: Int32Array): Guesses {
  const seen = new Map<number, number[]>();
  for (const row of rows) {
    const others = seen.get(valueAt(row));
    if (others) others.push(labels[row]);
    else seen.set(valueAt(row), [labels[row]]);
  }
  const values = [...Float64Array.from(seen.keys()).sort()];
  return { values, labels: values.map((value) => commonest(seen.get(value) ?? [])) };
}

/** The index of the last value that is not above `value`, or 0. */
function floorIndex(values: readonly number[], value: number): number {
  let [low, high] = [0, values.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (values[middle] <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

/**
 * How well one column predicts the labels. Half of a sample gives each value its commonest label and the other half is
 * scored, so a column of unique ids earns nothing by rote. An unseen number takes its lower neighbour's label.
 */
export function labelPredictability(column: Column, labels: Int32Array): { accuracy: number; baseline: number } {
  const random = new Random(SEED);
  const step = Math.max(1, labels.length / SAMPLE_ROWS);
  const rows = random.shuffle(
    Array.from({ length: Math.min(labels.length, SAMPLE_ROWS) }, (_, at) => Math.floor(at * step)),
  );
  const [known, held] = [rows.slice(0, rows.length >> 1), rows.slice(rows.length >> 1)];
  const cells = column.type === "text" ? column.codes : column.values;
  const valueAt = (row: number): number => (Number.isNaN(cells[row]) ? -Infinity : cells[row]);
  const guesses = learnGuesses(known, valueAt, labels);
  const majority = commonest(known.map((row) => labels[row]));
  const guess = (row: number): number => {
    const at = floorIndex(guesses.values, valueAt(row));
    return column.type === "number" || guesses.values[at] === valueAt(row) ? guesses.labels[at] : majority;
  };
  const share = (predict: (row: number) => number): number =>
    held.filter((row) => predict(row) === labels[row]).length / held.length;
  return { accuracy: share(guess), baseline: share(() => majority) };
}
