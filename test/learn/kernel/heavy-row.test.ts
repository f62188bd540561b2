import { expect, test } from "vitest";
import { fitPipeline, Random, scoreProbabilities } from "weir-ids";
import { trainingSet } from "../../support/training-sets.ts";

test("a flood of one row does not decide an SVM's calibration, whichever rows the seed holds out", async () => {
  const random = new Random(1);
  const flood = 9;
  const labels = Array.from({ length: 400 }, (_, row) => row % 2);
  // The flood's row lies beyond the normal rows, where a machine that has not seen it says normal.
  const values = labels.map((label) => 6 * label + random.normal() / 2).with(flood, -3);
  const weights = Float32Array.from(labels, (_, row) => (row === flood ? 50_000 : 1));
  const data = trainingSet([values], labels, { classCount: 2, weights });
  for (let seed = 0; seed < 30; seed++) {
    const svm = await fitPipeline(data, { learner: "svm", seed });
    expect(scoreProbabilities(data, svm.predict(data.features)).accuracy).toBeGreaterThan(0.95);
  }
});
