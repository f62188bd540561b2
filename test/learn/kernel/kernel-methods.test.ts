import { describe, expect, test } from "vitest";
import { Random } from "../../../src/core/random.ts";
import { fitKernelPca } from "../../../src/learn/kernel/fit-kernel-pca.ts";
import { fitPipeline } from "../../../src/learn/pipeline.ts";
import { restoreKernelPca } from "../../../src/model/kernel/kernel-pca.ts";
import { restorePredictor, storePredictor } from "../../../src/model/stored-predictor.ts";
import { accuracy, drawSet, featuresOf, largestGap, reference, setOf } from "../boosting/support.ts";

const training = setOf(reference.train, reference.labels);
const testRows = featuresOf(reference.test);
const train = (learner, data, settings = {}, options = {}) => fitPipeline(data, { learner, settings, ...options });

/** Overlapping unit Gaussians, two apart, of which the second class has `share` of the rows. */
function overlapping(count, seed, share = 0.5) {
  return drawSet(count, seed, (random) => {
    const label = Number(random.float() < share);
    return [random.normal() + 2 * label, random.normal(), label];
  });
}

function blobs(count, seed) {
  return drawSet(count, seed, (random, row) => [random.normal() + (row % 4), random.normal(), row % 4]);
}

function correlation(a, b) {
  const centre = (values) => values.map((value) => value - values.reduce((x, y) => x + y) / values.length);
  const dot = (x, y) => x.reduce((sum, value, at) => sum + value * y[at], 0);
  const [x, y] = [centre(a), centre(b)];
  return { r: dot(x, y) / Math.sqrt(dot(x, x) * dot(y, y)), slope: dot(x, y) / dot(y, y) };
}

describe("svm", () => {
  test.each([
    ["rbf", 1e-4, 1e-3],
    ["linear", 2e-3, 0.05],
  ])("%s decision values follow scikit-learn's, with weights", async (kernel, scatter, stretch) => {
    const weighted = { ...training, weights: Float32Array.from(reference.weights) };
    const settings = { kernel, c: reference.c, gamma: reference.gamma, scaling: "none" };
    const rows = [];
    (await train("svm", weighted, settings)).parts.decisions.forEachRow(testRows, (_, values) =>
      rows.push([...values]),
    );
    for (let pair = 0; pair < 3; pair++) {
      // The intercept is folded into the calibration, so the two may differ by a constant.
      const { r, slope } = correlation(...[rows, reference[kernel]].map((table) => table.map((row) => row[pair])));
      expect(1 - r).toBeLessThan(scatter);
      expect(Math.abs(slope - 1)).toBeLessThan(stretch);
    }
  });

  test.each(["rbf", "linear"])("%s probabilities are near the true ones", async (kernel) => {
    const model = await train("svm", overlapping(3000, 1, 0.2), { kernel, gamma: 0.02, scaling: "standard" });
    const xs = [-1, 0, 1, 1.7, 2.5, 3.5];
    const scores = model.predict(featuresOf(xs.map((x) => [x, 0]))).filter((_, at) => at % 2);
    expect(
      largestGap(
        scores,
        xs.map((x) => 1 / (1 + 4 * Math.exp(2 - 2 * x))),
      ),
    ).toBeLessThan(0.08);
  });

  test("a class of three rows is still predicted", async () => {
    const data = drawSet(2000, 1, (random, row) => [
      random.float() + (row < 3 ? 9 : 3 * (row % 2)),
      row < 3 ? 2 : row % 2,
    ]);
    expect(accuracy(await train("svm", data), data)).toBe(1);
  });

  test("threads do not change the model", async () => {
    const stored = async (threads) => (await train("svm", blobs(6000, 1), {}, { threads })).store();
    expect(await stored(3)).toEqual(await stored(1));
  });

  test("a signal from outside stops a long run", async () => {
    const controller = new AbortController();
    const options = { signal: controller.signal, onProgress: () => setTimeout(() => controller.abort()) };
    await expect(train("svm", blobs(40_000, 1), { c: 1e5 }, options)).rejects.toThrow(/abort/);
  });
});

describe("knn", () => {
  test.each(["uniform", "distance"])("%s votes are scikit-learn's", async (vote) => {
    const model = await train("knn", training, { neighbours: 7, vote, scaling: "none" });
    expect(largestGap(model.predict(testRows), reference[vote].flat())).toBeLessThan(1e-4);
  });

  test("repeated rows take a place each, and ties share what is left", async () => {
    const data = setOf([[0], [0], [1], [1], [1], [1], [1], [1], [9]], [0, 0, 0, 0, 1, 1, 1, 1, 0]);
    const model = await train("knn", data, { scaling: "none" });
    expect(largestGap(model.predict(featuresOf([[0]])), [3 / 5, 2 / 5])).toBeLessThan(1e-6);
  });

  test("passing over far cells misses no neighbour", async () => {
    const draw = (random, row) => [
      ...[1, 5, 20].map((scale) => scale * random.normal() + 9 * (row % 3)),
      random.below(4),
    ];
    const [data, { features }] = [drawSet(9000, 1, draw), drawSet(200, 2, draw)];
    const bruteForce = (row) => {
      const gap = (other) =>
        Math.hypot(...features.columns.map((values, at) => values[row] - data.features.columns[at][other]));
      const gaps = Float64Array.from(data.labels, (_, other) => gap(other));
      const reach = gaps.toSorted()[4];
      const nearest = data.labels.filter((_, other) => gaps[other] <= reach);
      return [0, 1, 2, 3].map((label) => nearest.filter((own) => own === label).length / 5);
    };
    const model = await train("knn", data, { scaling: "none" });
    const expected = Array.from({ length: features.rows }, (_, row) => bruteForce(row));
    expect(largestGap(model.predict(features), expected.flat())).toBeLessThan(1e-6);
  });

  test("each of many rows is its own nearest neighbour", async () => {
    const data = drawSet(2500, 1, (random, row) => [row % 50, Math.floor(row / 50), random.below(4)]);
    expect(accuracy(await train("knn", data, { neighbours: 1, scaling: "standard" }), data)).toBe(1);
  });
});

test.each(["svm", "knn"])("%s announces that it thins a large table, and keeps the class shares", async (learner) => {
  const events = [];
  const options = { onNotice: (notice) => events.push(notice), onProgress: () => events.push("progress") };
  const settings = { "max-rows": 1000, ...(learner === "knn" && { neighbours: 50 }) };
  const model = await train(learner, overlapping(8000, 1, 0.05), settings, options);
  expect(events[0]).toMatch(/Using 1000 of the 8000 distinct rows.*max-rows/);
  const scores = model.predict(overlapping(2000, 2, 0.05).features).filter((_, at) => at % 2);
  expect(Math.abs(scores.reduce((a, b) => a + b) / 2000 - 0.05)).toBeLessThan(0.015);
});

describe("kernel PCA", () => {
  const options = { seed: 1, gamma: reference.gamma, scaling: "none" };
  const byRow = ({ rows, columns }) =>
    Array.from({ length: rows }, (_, row) => columns.map((column) => column[row])).flat();

  test("components are scikit-learn's, also after storing", async () => {
    const pca = await fitKernelPca(training.features, 5, options);
    expect(largestGap(byRow(pca.transform(testRows)), reference.components.flat())).toBeLessThan(1e-4);
    expect(restoreKernelPca(pca.store(), 4).transform(testRows)).toEqual(pca.transform(testRows));
  });

  test("components beyond the rows' rank are zero", async () => {
    const features = featuresOf([[0], [0], [5], [5]]);
    const { columns } = (await fitKernelPca(features, 9, options)).transform(features);
    expect(Math.abs(columns[0][0] - columns[0][2])).toBeCloseTo(Math.sqrt(2 - 2 * Math.exp(-7.5)), 4);
    expect(columns.slice(1).flatMap((column) => [...column])).toEqual(Array(12).fill(0));
  });

  test("it announces a sample", async () => {
    const notices = [];
    await fitKernelPca(training.features, 2, { ...options, maxRows: 100, onNotice: (notice) => notices.push(notice) });
    expect(notices).toEqual([expect.stringContaining("100 of the 300 rows")]);
  });
});

/** Replaces or shortens one value somewhere in a stored predictor. */
function damage(value, random) {
  const odd = () => random.pick([-1, 0, 1, 3, 1e9, -1e30, 2 ** 31 - 1, Number.NaN, Number.POSITIVE_INFINITY]);
  if (typeof value !== "object") return odd();
  if (value.length !== undefined && random.below(4) === 0) return value.slice(1);
  const copy = value.slice?.() ?? { ...value };
  const key = random.pick(Object.keys(value));
  copy[key] = damage(value[key], random);
  return copy;
}

test.each([
  ["svm", {}],
  ["svm", { kernel: "linear" }],
  ["knn", {}],
])("a damaged %s %o is refused or still gives probabilities", async (learner, settings) => {
  const { kind, state } = storePredictor(await train(learner, training, settings));
  const random = new Random(1);
  let refused = 0;
  for (let trial = 0; trial < 150; trial++) {
    const stored = { kind, state: damage(state, random) };
    const model = await restorePredictor(stored, { featureCount: 4, classCount: 3 }).catch(() => undefined);
    if (!model) refused++;
    else expect(model.predict(testRows).every((value) => value >= 0 && value <= 1)).toBe(true);
  }
  expect(refused).toBeGreaterThan(50);
});
