import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { planTraining } from "../../../src/learn/neural/plan.ts";
import { Stepper } from "../../../src/learn/neural/stepper.ts";
import { NeuralPredictor } from "../../../src/model/neural/neural.predictor.ts";
import { fitScaler } from "../../../src/model/scaler.ts";

const { inputs, classes, steps, rate, x, labels, cases } = JSON.parse(
  readFileSync(new URL("fixtures/pytorch.json", import.meta.url), "utf8"),
);
const rows = labels.length;

/** The fixture's rows, `copies` times over, as one batch. */
function load({ architecture, loss, weights }, copies = 1) {
  const batch = rows * copies;
  const job = { blueprint: { architecture, inputs, classes }, loss, batch, rows, listed: batch };
  const plan = planTraining(job);
  const machine = plan.arena.createMachine();
  const list = new Int32Array(batch).map((_, row) => row % rows);
  machine.floats.set(weights, plan.weightsAt / 4);
  machine.floats.set(x, plan.matrixAt / 4);
  machine.floats.set(new Float32Array(rows).fill(1), plan.rowWeightsAt / 4);
  machine.integers.set(labels, plan.labelsAt / 4);
  machine.integers.set(list, plan.listAt / 4);
  const read = (at, count = plan.weightCount) => [...machine.floats.subarray(at / 4, at / 4 + count)];
  const stepper = new Stepper(job, plan, machine);
  return { plan, read, learn: () => stepper.learn(0, batch, rate) };
}

function expectClose(actual, expected, tolerance) {
  expect(actual.length).toBe(expected.length);
  const worst = Math.max(...expected.map((value, index) => Math.abs(value - actual[index])));
  expect(worst).toBeLessThan(tolerance * Math.max(...expected.map(Math.abs)));
}

describe.each(Object.entries(cases))("%s agrees with PyTorch", (_, twin) => {
  it("on outputs, loss and gradients", () => {
    const { plan, read, learn } = load(twin);
    expect(learn()).toBeCloseTo(twin.value, 5);
    const [{ network, gradients }] = plan.shards;
    const lanes = read(network.scores.address, classes * plan.lanes);
    const scores = twin.scores.map((_, at) => lanes[(at % classes) * plan.lanes + Math.floor(at / classes)]);
    expectClose(scores, twin.scores, 1e-5);
    expectClose(read(gradients.weightsAt), twin.gradients, 2e-5);
  });

  it("on the weights after Adam's steps", () => {
    const { plan, read, learn } = load(twin);
    for (let step = 0; step < steps; step++) learn();
    expectClose(read(plan.weightsAt), twin.trained, 5e-5);
  });

  it("when predicting", () => {
    const columns = Array.from({ length: inputs }, (_, column) =>
      Float32Array.from(labels, (_, row) => x[row * inputs + column]),
    );
    const features = { rows, columns, categoryCounts: columns.map(() => 0) };
    const blueprint = { architecture: twin.architecture, inputs, classes };
    const scaler = fitScaler(features, { scaling: "none" });
    const predictor = new NeuralPredictor(blueprint, scaler, Float32Array.from(twin.weights));
    const total = (row) => twin.scores.slice(row * classes, (row + 1) * classes).reduce((sum, score) => sum + score);
    const expected = twin.scores.map((score, at) => score / total(Math.floor(at / classes)));
    expectClose(predictor.predict(features), expected, 1e-5);
  });
});

it("a batch cut into shards takes the same steps as a whole one", () => {
  const { plan, read, learn } = load(cases.capsule, 101);
  expect(plan.shards.length).toBeGreaterThan(2);
  for (let step = 0; step < steps; step++) learn();
  expectClose(read(plan.weightsAt), cases.capsule.trained, 5e-5);
});

it("focal loss with gamma 0 and alpha 1 is cross-entropy", () => {
  const twin = cases["mlp, cross-entropy"];
  const entropy = load(twin);
  const focal = load({ ...twin, loss: { type: "focal", gamma: 0, alphas: [1, 1, 1] } });
  expect(focal.learn()).toBe(entropy.learn());
  const gradientsOf = ({ plan, read }) => read(plan.shards[0].gradients.weightsAt);
  expectClose(gradientsOf(focal), gradientsOf(entropy), 1e-7);
});
