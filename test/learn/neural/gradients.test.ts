import { expect, it } from "vitest";
import { Random } from "../../../src/core/random.ts";
import { createLoss } from "../../../src/learn/neural/losses.ts";
import { Arena } from "../../../src/model/neural/arena.ts";
import { einsum } from "../../../src/model/neural/einsum.ts";
import * as op from "../../../src/model/neural/operations.ts";
import { runSteps, Tape } from "../../../src/model/neural/tape.ts";

const LANES = 32;
const NUDGE = 2 ** -8;
/** Where a ReLU or a maximum switches within the nudge, the slope need only lie between the one-sided differences. */
const KINKED = ["linear with ReLU", "convolvePool"];

function expectSlopes(values, slopes, objective, kinked = false) {
  const centre = objective();
  values.forEach((value, at) => {
    const [left, right] = [-NUDGE, NUDGE].map((nudge) => {
      values[at] = value + nudge;
      return (objective() - centre) / nudge;
    });
    values[at] = value;
    const tolerance = 2e-3 * (1 + Math.abs(slopes[at])) + (kinked ? Math.abs(left - right) / 2 : 0);
    expect(Math.abs(slopes[at] - (left + right) / 2)).toBeLessThan(tolerance);
  });
}

const product = (formula, a, b) => (tape, variable) => einsum(tape, formula, variable(a), variable(b));
const layer = (tape, size, outputs) => ({ weights: tape.learned(size, 1), biases: tape.learned(outputs, 1) });

const OPERATIONS = {
  gather: (tape, variable) => op.gather(tape, variable([4]), [6], (index) => [2, -1, 0, 2, 2, 3][index]),
  add: (tape, variable) => op.add(tape, variable([3]), variable([3])),
  concatenate: (tape, variable) => op.concatenate(tape, variable([3]), variable([2])),
  linear: (tape, variable) => op.linear(tape, variable([1, 7, 1]), layer(tape, 35, 5)),
  "linear with ReLU": (tape, variable) =>
    op.linear(tape, variable([1, 5, 1]), { ...layer(tape, 15, 3), rectify: true }),
  "linear in groups, at several positions": (tape, variable) =>
    op.linear(tape, variable([2, 3, 2]), layer(tape, 18, 6)),
  "linear on shared weights and input": (tape, variable) => {
    const [x, shared] = [variable([1, 5, 1]), layer(tape, 25, 5)];
    return op.add(tape, op.linear(tape, op.linear(tape, x, shared), shared), op.linear(tape, x, shared));
  },
  broadcast: (tape) => op.broadcast(tape, tape.learned(6, 1), [2, 3]),
  softmax: (tape, variable) => op.softmax(tape, variable([2, 3])),
  "the usual squash": (tape, variable) => op.squash(tape, variable([2, 3]), 1),
  "the changed squash": (tape, variable) => op.squash(tape, variable([2, 3]), 0.5),
  shares: (tape) => op.shares(tape, tape.learned(1, 0, 0.3)),
  "shares, clamped": (tape) => op.shares(tape, tape.learned(1, 0, 1.2)),
  convolvePool: (tape, variable) =>
    op.convolvePool(tape, variable([5], { constant: true }), tape.learned(12, 1), tape.learned(4, 1)),
  lstmCell: (tape, variable) => op.lstmCell(tape, variable([4, 2]), variable([2, 2])),
  "matrix product": product("ik,kj->ij", [2, 3], [3, 4]),
  "transposed matrix product": product("ik,jk->ij", [2, 3], [4, 3]),
  "weighted sum": product("ij,ijd->jd", [2, 3], [2, 3, 4]),
  agreement: product("ijd,jd->ij", [2, 3, 4], [3, 4]),
  scaling: product("hp,h->hp", [2, 3], [2]),
  "squared length": (tape, variable) => {
    const x = variable([2, 3]);
    return einsum(tape, "jd,jd->j", x, x);
  },
};

it.each(Object.entries(OPERATIONS))("the gradient of %s agrees with finite differences", (name, build) => {
  const random = new Random(1);
  const arena = new Arena();
  const tape = new Tape(arena, LANES, arena.allocate(100));
  const tensors = [];
  const out = build(tape, (shape, { constant = false } = {}) => {
    tensors.push({ ...tape.tensor(shape), constant });
    return tensors.at(-1);
  });
  const gradients = tape.differentiate(out);
  const varied = [...tensors.filter(({ constant }) => !constant), ...tape.weights];
  const slopesAt = varied.map((value) => gradients.claim(value).at);
  const machine = arena.createMachine();
  const view = ({ address, size, shape }, at = address) =>
    machine.floats.subarray(at / 4, at / 4 + size * (shape ? LANES : 1));
  for (const value of [...tensors, ...tape.weights]) {
    view(value).set(view(value).map(() => (value.centre ?? 0) + (value.spread ?? 1) * random.normal()));
  }
  const direction = view(out).map(() => random.normal());
  const objective = () => {
    runSteps(tape.forward, machine);
    return view(out).reduce((sum, value, at) => sum + value * direction[at], 0);
  };
  // The second pass would expose a gradient that is added to without being cleared.
  for (let pass = 0; pass < 2; pass++) {
    objective();
    view(out, gradients.outputAt).set(direction);
    runSteps(gradients.steps, machine);
  }
  varied.forEach((value, index) => {
    expectSlopes(view(value), view(value, slopesAt[index]), objective, KINKED.includes(name));
  });
});

it.each([
  { type: "cross-entropy" },
  { type: "focal", gamma: 2, alphas: [0.5, 1, 2] },
  { type: "focal", gamma: 0.5, alphas: [1, 1, 1] },
  { type: "dice" },
  { type: "margin" },
])("the gradient of $type loss agrees with finite differences", (choice) => {
  const random = new Random(2);
  const batch = {
    scores: new Float32Array(3 * 8).map(() => 0.1 + 0.85 * random.float()),
    gradient: new Float32Array(3 * 8),
    labels: new Int32Array(8).map(() => random.below(3)),
    weights: new Float32Array(8).map((_, lane) => (lane < 7 ? 0.5 + random.float() : 0)),
  };
  const loss = createLoss(choice);
  loss(batch);
  expectSlopes(batch.scores, batch.gradient.slice(), () => loss(batch));
});
