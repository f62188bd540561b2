import { expect, test } from "vitest";
import { fitPipeline } from "../../../src/learn/pipeline.ts";
import { featureRange } from "../../../src/model/features.ts";
import { binFeatures, MISSING_BIN } from "../../../src/model/trees/bins.ts";
import { TreeEnsemble } from "../../../src/model/trees/ensemble.ts";
import { featureOf, goesLeft, kindOf, NodeKind, TreeWriter, termCountOf } from "../../../src/model/trees/nodes.ts";
import { mountTrees } from "../../../src/model/trees/tree-kernel.ts";
import { mixedSet, trainingSet } from "./support.ts";

const forest = (data, trees) =>
  fitPipeline(data, { learner: "forest", settings: { trees, "min-leaf": 3 }, threads: 1 });

/** The plain way to run a forest, against which the kernel is checked. */
function walk({ parts: { trees, base }, links }, columns, row) {
  const scores = [...base];
  for (let at of links.roots) {
    while (kindOf(trees.nodes[at]) !== NodeKind.leaf) {
      const node = trees.nodes[at];
      at = goesLeft(node, columns[featureOf(node)][row], trees.sets, links.starts[at]) ? at + 1 : links.rights[at];
    }
    for (let term = 0; term < termCountOf(trees.nodes[at]); term++) {
      scores[trees.classes[links.starts[at] + term]] += trees.values[links.starts[at] + term];
    }
  }
  return scores;
}

// Trees of few rows split each feature seldom, and then only those splits are binned.
test.each([60, 1500])(
  "trees of %i rows agree with a plain walk, over several blocks and for any batch",
  async (rows) => {
    const model = await forest(mixedSet(rows, 1, 0.3), 4);
    const { features } = mixedSet(20_000, 2);
    features.columns[0].fill(Number.NaN, 0, 500);
    for (const column of features.columns) column.copyWithin(19_000, 0, 1000);
    const columns = binFeatures(features, model.parts.bins);
    const expected = Array.from({ length: features.rows }, (_, row) => walk(model, columns, row)).flat();
    const whole = model.predict(features);
    expect(expected.every((score, at) => Math.abs(score - whole[at]) < 1e-6)).toBe(true);
    for (const size of [0, 1, 17, 300]) {
      expect(model.predict(featureRange(features, 490, 490 + size))).toEqual(whole.slice(6 * 490, 6 * (490 + size)));
    }
    for (let row = 0; row < 1000; row += 2)
      expect(model.predict(featureRange(features, row, row + 2))).toEqual(whole.slice(6 * row, 6 * (row + 2)));
  },
);

test("models can take turns", async () => {
  const { features } = mixedSet(50, 3);
  const models = [await forest(mixedSet(100, 1), 2), await forest(mixedSet(3000, 2, 0.5), 20)];
  const first = models.map((model) => model.predict(features));
  expect(first[0]).not.toEqual(first[1]);
  // So many copies fill the kernel's memory several times.
  const copies = Array.from({ length: 200 }, (_, at) => new TreeEnsemble({ ...models[at % 2].parts }));
  for (const [at, copy] of copies.entries()) {
    expect(copy.predict(features)).toEqual(first[at % 2]);
    expect(copies[at >> 1].predict(featureRange(features, 0, 3))).toEqual(first[(at >> 1) % 2].slice(0, 6 * 3));
  }
});

test("a large model is not copied again each time that a small one has had its turn", () => {
  const [large, small] = [2 ** 20, 1].map((leaves) => {
    const writer = new TreeWriter();
    for (let leaf = 0; leaf < leaves; leaf++) writer.leaf(0, 0, 1);
    return { trees: writer.finish(), base: new Float32Array(2), bins: [] };
  });
  const mounted = mountTrees(large);
  mountTrees(small);
  expect(mountTrees(large) === mounted).toBe(true);
});

test("a boosted tree's probabilities and contributions match those worked out by hand", () => {
  const writer = new TreeWriter();
  writer.split(0, 0, false);
  writer.leaf(1, -1, 6);
  writer.categorySplit(1, [2, MISSING_BIN]);
  writer.leaf(1, 4, 1);
  writer.leaf(1, 0, 3);
  const model = new TreeEnsemble({
    bins: [{ thresholds: Float32Array.of(10) }, { categories: Int32Array.of(0, 1, 2) }],
    trees: writer.finish(),
    base: Float32Array.of(0, 0.5),
    link: "softmax",
    gains: Float32Array.of(3, 1),
  });
  const { features } = trainingSet([
    [10, 2, 0],
    [Number.NaN, Number.NaN, 0],
    [11, 1, 0],
  ]);
  const near = (values) => values.map((value) => expect.closeTo(value, 5));
  const attack = [...model.predict(features)].filter((_, at) => at % 2 === 1);
  expect(attack).toEqual(near([-0.5, 4.5, 0.5].map((margin) => 1 / (1 + Math.exp(-margin)))));
  // The root expects -0.2 and its right child 1.
  expect([...model.contributions(features, 1, 1)]).toEqual(near([1.2, 3]));
  expect([...model.contributions(features, 1, 0)]).toEqual(near([-1.2, -3]));
  expect([...model.importances]).toEqual([0.75, 0.25]);
});

test("a forest's contributions add up to its probability less one constant", async () => {
  const model = await forest(mixedSet(1000, 1, 0.1), 10);
  const { features } = mixedSet(20, 2);
  const probabilities = model.predict(features);
  const rest = (row) => probabilities[6 * row + 3] - model.contributions(features, row, 3).reduce((a, b) => a + b);
  for (let row = 1; row < features.rows; row++) expect(rest(row)).toBeCloseTo(rest(0), 4);
});
