import { describe, expect, test } from "vitest";
import { fitPipeline } from "../../src/learn/pipeline.ts";
import { parseAssignments, resolveSettings } from "../../src/learn/settings.ts";

const data = {
  features: { rows: 4, columns: [Float32Array.of(1, 2, 3, 9)], categoryCounts: [0] },
  labels: Int32Array.of(0, 0, 0, 2),
  classCount: 3,
  groups: Int32Array.of(5, 5, 6, 7),
};

async function whatTheLearnerSees(options) {
  const seen = [];
  await fitPipeline(data, {
    ...options,
    learner: { name: "spy", parameters: {}, fit: async (rows) => seen.push(rows) },
  });
  return seen[0];
}

test("class weights make each class count the same", async () => {
  const { weights } = await whatTheLearnerSees({ balance: "weights" });
  expect([...weights]).toEqual([2 / 3, 2 / 3, 2 / 3, 2].map(Math.fround));
});

test("oversampling keeps every row and repeats the rare ones", async () => {
  const { features, labels, groups } = await whatTheLearnerSees({ balance: "oversample" });
  expect([...features.columns[0]]).toEqual([1, 2, 3, 9, 9, 9]);
  expect([...labels]).toEqual([0, 0, 0, 2, 2, 2]);
  expect([...groups]).toEqual([5, 5, 6, 7, 7, 7]);
});

test("kernel PCA replaces the features with centred components", async () => {
  const { features } = await whatTheLearnerSees({ kernelPca: 2 });
  const sums = features.columns.map((column) => column.reduce((sum, value) => sum + value));
  expect(sums).toEqual([expect.closeTo(0, 3), expect.closeTo(0, 3)]);
});

describe("settings", () => {
  const parameters = {
    trees: { type: "integer", default: 10, min: 1, max: 99 },
    sizes: { type: "numbers", default: [1], min: 1, max: 99 },
    loss: { type: "choice", default: "focal", choices: ["focal", "dice"] },
    refit: { type: "boolean", default: true },
  };
  const resolve = (...texts) => resolveSettings({ name: "demo", parameters }, parseAssignments(texts));

  test("become typed values, with defaults for the rest", () => {
    expect(resolve("sizes=50,30", "loss=Dice", "refit=no")).toEqual({
      trees: 10,
      sizes: [50, 30],
      loss: "dice",
      refit: false,
    });
  });

  test.each([
    ["trees=1.5", /whole number from 1 to 99/],
    ["trees=", /whole number/],
    ["sizes=5,x", /list of numbers/],
    ["loss=hinge", /one of focal, dice/],
    ["constructor=1", /it has trees, sizes, loss, refit/],
    ["trees", /NAME=VALUE/],
  ])("refuse %s", (text, message) => {
    expect(() => resolve(text)).toThrow(message);
  });
});
