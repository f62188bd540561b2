import { expect, test } from "vitest";
import { sampleClasses, sampleRows } from "weir-ids";

const sizes = [9000, 900, 80, 20];
const truth = { labels: Int32Array.from(sizes.flatMap((size, label) => Array(size).fill(label))), classCount: 4 };
const countsOf = (rows) => sizes.map((_, label) => rows.filter((row) => truth.labels[row] === label).length);

test("a sample keeps the classes' shares, and spares the rare ones", () => {
  const rows = sampleRows(truth, 1000, 1);
  expect(countsOf(rows)).toEqual([900, 90, 50, 20]);
  expect([...rows]).toEqual([...new Set(rows)].sort((a, b) => a - b));
  expect(sampleRows(truth, 1000, 1)).toEqual(rows);
  expect(sampleRows(truth, 1000, 2)).not.toEqual(rows);
});

test("quotas are upper limits", () => {
  expect(countsOf(sampleClasses(truth, [0, 2.9, 500, 20], 1))).toEqual([0, 2, 80, 20]);
});
