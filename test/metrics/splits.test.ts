import fc from "fast-check";
import { expect, test } from "vitest";
import { foldSplits, holdoutSplit } from "weir-ids";

function rowsOf(values, labels) {
  const features = { rows: values.length, columns: [Float32Array.from(values)], categoryCounts: [0] };
  return { features, labels: Int32Array.from(labels), classCount: 3 };
}
const upTo = (count) => Array.from({ length: count }, (_, row) => row);
const shared = ({ train, test }, values) => {
  const trained = new Set(Array.from(train, (row) => values[row]));
  return test.filter((row) => trained.has(values[row])).length;
};
const row = fc.record({ value: fc.constantFrom(NaN, -0, ...upTo(25)), label: fc.nat(2), key: fc.nat(9) });

test.each(["stratified", "time", "grouped"])("no %s split has copies of a row on both sides", (mode) => {
  const property = fc.property(fc.array(row, { maxLength: 80, size: "max" }), fc.nat(), (rows, seed) => {
    const [values, labels, keys] = ["value", "label", "key"].map((name) => rows.map((item) => item[name]));
    const data = rowsOf(values, labels);
    const folds = foldSplits(data, 3, { mode, keys, seed });
    for (const split of [...folds, holdoutSplit(data, 0.3, { mode, keys, seed })]) {
      expect(shared(split, values)).toBe(0);
      if (mode !== "stratified") expect(shared(split, keys)).toBe(0);
      if (mode === "time") expect(split.train.every((a) => split.test.every((b) => keys[a] < keys[b]))).toBe(true);
    }
    const tested = folds.reduce((sum, fold) => sum + fold.test.length + fold.repeatsLeftOut, 0);
    if (mode !== "time") expect(tested).toBe(rows.length);
  });
  fc.assert(property, { seed: 1 });
});

test("every fold gets its share of each class, rare ones included", () => {
  const labels = upTo(1005).map((index) => (index < 5 ? 2 : index < 205 ? 1 : 0));
  const data = rowsOf(upTo(1005), labels);
  const counts = (rows) => upTo(3).map((label) => rows.filter((index) => labels[index] === label).length);
  for (const { test } of foldSplits(data, 5)) expect(counts(test)).toEqual([160, 40, 1]);
  expect(counts(holdoutSplit(data, 0.2).test)).toEqual([160, 40, 1]);
});

test("the random mode lets copies cross, and the seed alone decides a split", () => {
  const values = upTo(200).map((index) => index % 10);
  const data = rowsOf(values, new Array(200).fill(0));
  const split = (seed) => holdoutSplit(data, 0.25, { mode: "random", seed });
  expect(shared(split(1), values)).toBe(50);
  expect(split(1)).toEqual(split(1));
  expect(split(1)).not.toEqual(split(2));
});

test("without times, the last rows are the test rows", () => {
  const { test } = holdoutSplit(rowsOf(upTo(10), new Array(10).fill(0)), 0.2, { mode: "time" });
  expect([...test]).toEqual([8, 9]);
});
