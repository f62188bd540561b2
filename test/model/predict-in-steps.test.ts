import { expect, test } from "vitest";
import { fitPipeline } from "weir-ids";
import { predictInSteps } from "../../src/model/predict-in-steps.ts";
import { threeClasses } from "../support/training-sets.ts";

const knn = await fitPipeline(threeClasses(300, 1), { learner: "knn" });
const { features } = threeClasses(20_000, 2);

/** The model, but so slow on this thread that it is worth sharing. `calls` gets each step's rows. */
function slowed(kind, calls) {
  const predict = (part) => {
    calls.push(part.rows);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, part.rows);
    return knn.predict(part);
  };
  return { kind, predict, store: () => knn.store() };
}

test("another thread takes a share of a slow prediction, and changes no result", { timeout: 60_000 }, async () => {
  const calls = [];
  const probabilities = await predictInSteps(slowed("knn", calls), features, 3, { threads: 2 });
  expect([...probabilities]).toEqual([...knn.predict(features)]);
  expect(calls.reduce((sum, rows) => sum + rows)).toBeLessThan(features.rows);
});

test("a kind that other threads cannot restore is still predicted", async () => {
  const few = threeClasses(1200, 2).features;
  const probabilities = await predictInSteps(slowed("home-made", []), few, 3, { threads: 2 });
  expect([...probabilities]).toEqual([...knn.predict(few)]);
});

test("a slow prediction can be stopped", async () => {
  const [stop, calls] = [new AbortController(), []];
  const options = { threads: 1, signal: stop.signal, onProgress: () => stop.abort() };
  await expect(predictInSteps(slowed("knn", calls), features, 3, options)).rejects.toThrow(/abort/);
  expect(calls).toHaveLength(1);
});
