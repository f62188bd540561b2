import { readFileSync } from "node:fs";
import { Random } from "../../../src/core/random.ts";
import { likeliestClasses } from "../../../src/model/predict.ts";

export const reference = JSON.parse(
  readFileSync(new URL("../kernel/fixtures/reference.json", import.meta.url), "utf8"),
);

export function featuresOf(rows, categoryCounts = rows[0].map(() => 0)) {
  const columns = rows[0].map((_, column) => Float32Array.from(rows, (row) => row[column]));
  return { rows: rows.length, columns, categoryCounts };
}

export function setOf(rows, labels, categoryCounts?) {
  const classCount = labels.reduce((most, label) => Math.max(most, label + 1), 2);
  return { features: featuresOf(rows, categoryCounts), labels: Int32Array.from(labels), classCount };
}

/** `draw` returns one row's values, followed by its class. */
export function drawSet(count, seed, draw, categoryCounts?) {
  const random = new Random(seed);
  const rows = Array.from({ length: count }, (_, row) => draw(random, row));
  return setOf(
    rows,
    rows.map((row) => Number(row.pop())),
    categoryCounts,
  );
}

export function accuracy(predictor, { features, labels, classCount }) {
  const predicted = likeliestClasses(predictor.predict(features), classCount);
  return predicted.filter((label, row) => label === labels[row]).length / labels.length;
}

export function largestGap(actual, expected) {
  if (actual.length !== expected.length) throw new Error(`${actual.length} values, not ${expected.length}`);
  return Array.from(actual).reduce((gap, value, at) => Math.max(gap, Math.abs(value - expected[at])), 0);
}
