import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { fitPipeline } from "weir-ids";
import { trainingSet } from "../../support/training-sets.ts";

const { columns, weights, cases } = JSON.parse(
  readFileSync(new URL("fixtures/reference.json", import.meta.url), "utf8"),
);
const dataOf = (labels) =>
  trainingSet(columns, labels, { weights: Float32Array.from(weights), classCount: new Set(labels).size });

test.each([0, 1, 2])("gives scikit-learn's probabilities in case %i", async (at) => {
  const { c, labels, probabilities } = cases[at];
  const data = dataOf(labels);
  const model = await fitPipeline(data, { learner: "logistic", settings: { c, scaling: "none", tolerance: 1e-6 } });
  const first = model.predict(data.features).subarray(0, probabilities.length);
  expect([...first]).toEqual(probabilities.map((value) => expect.closeTo(value, 3)));
});

test("says when it stops short", async () => {
  const notices = [];
  const onNotice = (notice) => notices.push(notice);
  await fitPipeline(dataOf(cases[0].labels), { learner: "logistic", settings: { iterations: 2 }, onNotice });
  expect(notices).toEqual([expect.stringContaining("has not converged in 2 steps")]);
});
