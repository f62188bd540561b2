import { expect, test } from "vitest";
import { fitPipeline } from "../../../src/learn/pipeline.ts";
import { scoreProbabilities } from "../../../src/metrics/scores.ts";
import { featureOf, kindOf, NodeKind } from "../../../src/model/trees/nodes.ts";
import { mixedSet, randomSet, trainingSet } from "./support.ts";

const grow = (data, learner, settings, options = {}) =>
  fitPipeline(data, { learner, settings, threads: 1, ...options });
const accuracy = (model, data) => scoreProbabilities(data, model.predict(data.features)).accuracy;
const ONE_WHOLE_TREE = { trees: 1, bootstrap: false, features: 100 };
const KINDS = [
  ["forest", {}],
  ["extra-trees", {}],
  ["fused-forest", {}],
  ["fused-forest", { ranker: "boosting", "ranker-size": 3 }],
];

function featuresByTree({ parts, links }) {
  return Array.from(links.roots, (root, tree) => {
    const nodes = parts.trees.nodes.subarray(root, links.roots[tree + 1]);
    return new Set(nodes.filter((node) => kindOf(node) !== NodeKind.leaf).map(featureOf));
  });
}

test.each(KINDS)("%s %o learns from categories, thresholds and missing values", async (learner, settings) => {
  const model = await grow(mixedSet(4000, 1, 0.05), learner, { trees: 30, features: 4, ...settings });
  expect(accuracy(model, mixedSet(2000, 2))).toBeGreaterThan(0.97);
  expect(Math.min(...model.importances.subarray(0, 3))).toBeGreaterThan(Math.max(...model.importances.subarray(3)));
});

test.each(KINDS)("%s %o is the same at any thread count, and differs by seed", async (learner, settings) => {
  const data = randomSet(20_000, 1, (random) => [random.below(30), random.below(20), random.below(3)]);
  const bytes = async (options) => {
    const { trees, gains } = (await grow(data, learner, { trees: 60, ...settings }, options)).parts;
    return Buffer.concat([...Object.values(trees), gains].map((array) => new Uint8Array(array.buffer)));
  };
  const alone = await bytes({});
  expect(alone.equals(await bytes({ threads: 3 }))).toBe(true);
  expect(alone.equals(await bytes({ threads: 2, seed: 2 }))).toBe(false);
});

test("a stump takes the split with the least Gini impurity, as a search of all of them finds it", async () => {
  for (let seed = 0; seed < 20; seed++) {
    const classes = 2 + (seed % 6);
    const value = (random) => (random.float() < 0.1 ? Number.NaN : random.below(9));
    const data = randomSet(80, seed, (random) => [value(random), value(random), random.below(classes)]);
    const impurity = (labels) =>
      labels.reduce((sum, a) => sum + labels.filter((b) => a !== b).length, 0) / labels.length;
    const gains = data.features.columns.flatMap((column) =>
      [0, 1, 2, 3, 4, 5, 6, 7, 8].flatMap((limit) =>
        [(x) => x <= limit, (x) => !(x > limit)].map((isLeft) => {
          const side = (left) => impurity(data.labels.filter((_, row) => isLeft(column[row]) === left));
          return impurity(data.labels) - side(true) - side(false) || 0;
        }),
      ),
    );
    const { parts } = await grow(data, "forest", { ...ONE_WHOLE_TREE, depth: 1 });
    expect(Math.max(...parts.gains)).toBeCloseTo(Math.max(...gains), 3);
  }
});

test("a tree fits every training row even when few rows choose each split", async () => {
  const data = randomSet(5000, 1, (random, row) => [row % 250, Math.floor(row / 250), random.below(3)]);
  expect(accuracy(await grow(data, "forest", { ...ONE_WHOLE_TREE, "split-rows": 2 }), data)).toBe(1);
});

test("a class of five rows in sixty thousand is found", async () => {
  const makeRow = (random, row) => [random.normal() + (row < 5 ? 9 : 0), random.normal(), Number(row < 5)];
  const model = await grow(randomSet(60_000, 1, makeRow), "forest", { trees: 15 });
  expect(accuracy(model, randomSet(50, 2, makeRow))).toBe(1);
});

test("depth and min-leaf bound the trees, and a leaf counts repeated rows", async () => {
  const data = mixedSet(5000, 1, 0.5);
  expect((await grow(data, "forest", { trees: 1, depth: 3 })).parts.trees.covers).toHaveLength(8);
  for (const learner of ["forest", "extra-trees"]) {
    const { covers } = (await grow(data, learner, { trees: 5, "min-leaf": 7 })).parts.trees;
    expect(Math.min(...covers)).toBe(7);
  }
  const repeats = randomSet(20, 1, (_, row) => [row % 2, row % 2]);
  expect(accuracy(await grow(repeats, "forest", { ...ONE_WHOLE_TREE, "min-leaf": 10 }), repeats)).toBe(1);
  expect(accuracy(await grow(repeats, "forest", { ...ONE_WHOLE_TREE, "min-leaf": 11 }), repeats)).toBe(0.5);
});

test("a sample holds its share of the rows, repeats included", async () => {
  const data = randomSet(40_000, 1, (random) => [random.below(3), random.below(2)]);
  for (const bootstrap of [true, false]) {
    const { covers } = (await grow(data, "forest", { trees: 1, sample: 0.25, bootstrap })).parts.trees;
    expect(covers.reduce((a, b) => a + b) / 40_000).toBeCloseTo(0.25, 1);
  }
});

test("leaves hold weighted shares", async () => {
  const data = trainingSet([
    [1, 0],
    [1, 1],
    [1, 2],
  ]);
  const model = await grow({ ...data, weights: Float32Array.of(1, 3, 0) }, "forest", ONE_WHOLE_TREE);
  expect([...model.predict(data.features).subarray(0, 3)]).toEqual([0.25, 0.75, 0]);
});

test.each(["forest", "boosting"])("ranked by %s, each tree draws from the features that matter", async (ranker) => {
  const settings = { trees: 12, ranker, keep: 3 / 8, draw: "tree", features: 2 };
  const used = featuresByTree(await grow(mixedSet(4000, 1), "fused-forest", settings));
  expect(used.every((features) => features.size <= 2)).toBe(true);
  expect(new Set(used.flatMap((features) => [...features]))).toEqual(new Set([0, 1, 2]));
});

test("out-of-bag votes favour the trees that drew the telling feature", async () => {
  const data = randomSet(300, 1, (random, row) => [row % 2, random.float(), row % 2]);
  const recorded = [];
  const settings = { trees: 20, draw: "tree", features: 1, vote: "out-of-bag" };
  const model = await grow(data, "forest", settings, { record: (_, value) => recorded.push(value) });
  const telling = featuresByTree(model).map((features) => features.has(0));
  expect(recorded.map((value) => value === 1)).toEqual(telling);
  const equal = await grow(data, "forest", { ...settings, vote: "equal" });
  expect(model.predict(data.features)[0]).toBeGreaterThan(equal.predict(data.features)[0] + 0.03);
});
