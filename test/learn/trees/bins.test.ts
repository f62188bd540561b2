import fc from "fast-check";
import { expect, test } from "vitest";
import { binTrainingSet } from "../../../src/learn/trees/binned-set.ts";
import { binFeatures, MISSING_BIN } from "../../../src/model/trees/bins.ts";
import { randomSet, trainingSet } from "./support.ts";

const binsOf = (set, feature = 0) => Array.from(set.groups, (group) => set.columns[feature][group]);

test("a value's bin is the number of thresholds below it, in short and long columns", () => {
  const value = fc.oneof(fc.float({ noDefaultInfinity: true }), fc.constantFrom(0, -0, 1, 2, Number.NaN));
  const property = fc.property(fc.array(value, { minLength: 1, maxLength: 1200, size: "max" }), (values) => {
    const set = binTrainingSet(trainingSet(values.map((x, row) => [x, row % 2])));
    const { thresholds } = set.bins[0];
    expect(thresholds.length).toBeLessThan(MISSING_BIN);
    expect(thresholds.every((x, at) => at === 0 || x > thresholds[at - 1])).toBe(true);
    expect(binsOf(set)).toEqual(
      values.map((x) => (Number.isNaN(x) ? MISSING_BIN : thresholds.filter((t) => t < x).length)),
    );
    const distinct = new Set(values).size;
    if (distinct <= MISSING_BIN) expect(new Set(binsOf(set)).size).toBe(distinct);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("one odd value among many rows of a common class keeps its own bin", () => {
  const set = binTrainingSet(randomSet(100_000, 1, (_, row) => [{ 777: 1, 50001: 7 }[row] ?? 0, row % 2]));
  expect([...set.bins[0].thresholds]).toEqual([0.5, 4]);
});

test("a very common value does not use up the bins of the others", () => {
  const set = binTrainingSet(randomSet(20_000, 1, (random) => [random.float() < 0.9 ? 0 : 1 + random.float(), 0]));
  expect(set.bins[0].thresholds.length).toBeGreaterThan(200);
  expect(set.bins[0].thresholds[0]).toBeLessThan(1);
});

test("equal rows merge only when their labels agree, and keep their count and weight", () => {
  const data = trainingSet([
    [1, 0],
    [1, 1],
    [1, 0],
    [2, 0],
  ]);
  const set = binTrainingSet({ ...data, weights: Float32Array.of(1, 2, 4, 8) });
  expect([[...set.labels], [...set.counts], [...set.weights]]).toEqual([
    [0, 1, 0],
    [2, 1, 1],
    [5, 2, 8],
  ]);
});

test("past 255 categories the rarest count as missing", () => {
  const data = randomSet(2000, 1, (_, row) => [row < 400 ? row : 399 - (row % 100), 0], [400]);
  const [bins] = binFeatures(data.features, binTrainingSet(data).bins);
  expect(new Set(bins.subarray(300, 400)).size).toBe(100);
  expect(bins.subarray(300, 400)).not.toContain(MISSING_BIN);
  expect(bins.filter((bin) => bin === MISSING_BIN)).toHaveLength(145);
});
