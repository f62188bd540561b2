import { describe, expect, test } from "vitest";
import { boostingGains } from "../../../src/learn/boosting/gains.ts";
import { fitPipeline } from "../../../src/learn/pipeline.ts";
import { binTrainingSet } from "../../../src/learn/trees/binned-set.ts";
import { kindOf, NodeKind } from "../../../src/model/trees/nodes.ts";
import { accuracy, drawSet, featuresOf, largestGap, reference, setOf } from "./support.ts";

const train = (data, settings = {}, options = {}) => fitPipeline(data, { learner: "boosting", settings, ...options });
const secondClass = (predictor, features) => predictor.predict(features).filter((_, at) => at % 2 === 1);
const sigmoid = (score) => 1 / (1 + Math.exp(-score));

/** Three classes from the first two features; the third feature is noise. */
function rings(count, seed) {
  return drawSet(count, seed, (random) => {
    const [x, y] = [random.normal(), random.normal()];
    return [x, y, random.normal(), Math.min(2, Math.floor(Math.hypot(x, y) / 0.8))];
  });
}

/** The depth of each leaf of the first tree. */
function leafDepths(predictor) {
  const depths = [];
  const open = [0];
  for (const node of predictor.store().trees.nodes) {
    const depth = open.pop();
    if (depth === undefined) break;
    if (kindOf(node) === NodeKind.leaf) depths.push(depth);
    else open.push(depth + 1, depth + 1);
  }
  return depths;
}

describe("forms", () => {
  test("the classic form gives scikit-learn's probabilities", async () => {
    const data = setOf(
      reference.grid,
      reference.labels.map((label) => Number(label === 0)),
    );
    const settings = { form: "classic", rounds: 5, depth: 2, l2: 0, "min-leaf": 10, "min-gain": 0 };
    expect(largestGap(secondClass(await train(data, settings), data.features), reference.boosted)).toBeLessThan(1e-4);
  });

  test("a leaf is the Newton step under both penalties", async () => {
    // At even odds, ten rows of one class have a gradient of 5 and a hessian of 2.5.
    const data = drawSet(20, 1, (_, row) => [row % 2, row % 2]);
    const model = await train(data, { form: "xgboost", rounds: 1, rate: 0.5, l1: 2, l2: 1.5 });
    const step = (0.5 * (5 - 2)) / (2.5 + 1.5);
    expect(largestGap(secondClass(model, featuresOf([[0], [1]])), [sigmoid(-step), sigmoid(step)])).toBeLessThan(1e-6);
  });

  test("depth-wise trees fill each level, and leaf-wise trees follow the gain", async () => {
    const data = drawSet(3000, 1, (random) => {
      const x = random.float();
      return [x, random.float(), random.float() < (x < 0.8 ? 0.1 : Math.floor(x * 40) % 2)];
    });
    const depths = async (settings) => leafDepths(await train(data, { rounds: 1, "min-gain": 0, ...settings }));
    const leafWise = await depths({ form: "lightgbm", leaves: 8 });
    expect(leafWise).toHaveLength(8);
    expect(Math.max(...leafWise)).toBeGreaterThan(4);
    expect(Math.max(...(await depths({ form: "xgboost", leaves: 8 })))).toBeLessThanOrEqual(4);
    expect(Math.max(...(await depths({ depth: 2 })))).toBe(2);
    expect(await depths({ leaves: 256, "min-leaf": 1, l2: 0 })).toHaveLength(256);
  });

  test.each(["gradient", "one-side", "uniform"])("%s sampling keeps the probabilities unbiased", async (sampling) => {
    const data = drawSet(60_000, 1, (random, row) => [
      row % 2,
      random.float(),
      random.float(),
      random.float() < (row % 2 ? 0.3 : 0.02),
    ]);
    const scores = secondClass(await train(data, { sampling, sample: 0.2, leaves: 2, rounds: 80 }), data.features);
    const mean = (side) => scores.reduce((sum, score, row) => sum + (row % 2 === side ? score : 0), 0) / 30_000;
    expect(Math.abs(mean(0) - 0.02)).toBeLessThan(0.004);
    expect(Math.abs(mean(1) - 0.3)).toBeLessThan(0.015);
  });

  test.each(["weir", "classic", "xgboost", "lightgbm"])("%s learns rings and ignores noise", async (form) => {
    const model = await train(rings(4000, 1), { form });
    expect(accuracy(model, rings(2000, 2))).toBeGreaterThan(0.95);
    expect(model.importances[2]).toBeLessThan(0.02);
  });
});

describe("awkward data", () => {
  test.each([{}, { l2: 0, rate: 1 }])("five rows among 30,000 are learned, with %o", async (settings) => {
    const data = drawSet(30_000, 1, (random, row) => {
      const label = row < 5 ? 2 : row % 2;
      return [4 * label + random.below(4), random.normal(), random.normal(), label];
    });
    expect(accuracy(await train(data, settings), data)).toBe(1);
  });

  test.each([
    ["low values", (x) => Number.isNaN(x) || x < 0.5],
    ["high values", (x) => Number.isNaN(x) || x > 0.5],
    ["no values", (x) => Number.isNaN(x)],
  ])("one split sends missing values with %s", async (_, rule) => {
    const data = drawSet(600, 1, (random) => {
      const x = random.float() < 0.3 ? Number.NaN : (random.below(100) + 0.5) / 100;
      return [x, rule(x)];
    });
    const model = await train(data, { leaves: 2, rounds: 30 });
    expect(accuracy(model, data)).toBe(1);
    expect(Math.max(...secondClass(model, data.features))).toBeLessThan(0.995);
  });

  test("one split parts any two sets of categories, and an unseen one follows the larger", async () => {
    const draw = (random) => {
      const code = random.below(200);
      return [code, code % 3 === 0];
    };
    const data = drawSet(4000, 1, draw, [200]);
    const model = await train(data, { leaves: 2, rounds: 10, rate: 0.3 });
    expect(accuracy(model, data)).toBe(1);
    expect(secondClass(model, featuresOf([[Number.NaN]], [200]))[0]).toBeLessThan(0.1);
  });

  test("coarse bins do not coarsen the cut", async () => {
    const data = drawSet(2500, 1, (_, row) => [row % 250, row % 250 > 100]);
    expect(accuracy(await train(data, { rounds: 1, leaves: 2, rate: 1, "coarse-bins": 4 }), data)).toBe(1);
  });

  test("more slots than 16 bits can number", async () => {
    const data = drawSet(400, 1, (random, row) => [
      ...Array.from({ length: 300 }, () => random.float()),
      row % 2,
      row % 2,
    ]);
    const model = await train(data, { rounds: 3, "coarse-bins": 255 });
    expect(model.importances[300]).toBeGreaterThan(0.99);
  });

  test("a weight counts as that many copies", async () => {
    const { labels, weights } = reference;
    const copies = (values) => values.flatMap((value, row) => Array(weights[row]).fill(value));
    const rounded = reference.train.map((row) => row.map(Math.round));
    const settings = { rounds: 5, sampling: "none", "min-leaf": 1 };
    const weighted = await train({ ...setOf(rounded, labels), weights: Float32Array.from(weights) }, settings);
    const repeated = await train(setOf(copies(rounded), copies(labels)), settings);
    expect(largestGap(weighted.predict(featuresOf(rounded)), repeated.predict(featuresOf(rounded)))).toBeLessThan(0.01);
  });
});

describe("running", () => {
  const large = rings(30_000, 1);

  test("threads do not change the model, and the seed does", async () => {
    const stored = async (options) => (await train(large, { rounds: 150, leaves: 8 }, options)).store();
    const alone = await stored({ threads: 1 });
    expect(await stored({ threads: 3 })).toEqual(alone);
    expect(await stored({ threads: 3 })).toEqual(alone);
    expect(await stored({ seed: 2 })).not.toEqual(alone);
  });

  test("a signal from outside stops a long run, which reports its rounds", async () => {
    const controller = new AbortController();
    const rounds = [];
    const onProgress = ({ done }) => rounds.push(done) === 2 && setTimeout(() => controller.abort());
    await expect(train(large, { rounds: 100_000 }, { signal: controller.signal, onProgress })).rejects.toThrow(/abort/);
    expect(rounds.slice(0, 2)).toEqual([1, 2]);
  });

  test("gains rank the features", () => {
    const gains = boostingGains(binTrainingSet(rings(1000, 1)), { rounds: 5, depth: 3, seed: 1 });
    expect(gains[2] * 10).toBeLessThan(Math.min(gains[0], gains[1]));
  });
});
