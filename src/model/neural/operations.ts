import { ADD, RECTIFY } from "../../wasm/matrix.ts";
import { sizeOf, type Tape, type Tensor, type Weights } from "./tape.ts";

export function reshape(x: Tensor, shape: readonly number[]): Tensor {
  return { ...x, shape };
}

/** Lays out, pads, repeats or picks: `source` gives the element of `x` for each of the result, or -1 for a zero. */
export function gather(tape: Tape, x: Tensor, shape: readonly number[], source: (index: number) => number): Tensor {
  const { lanes } = tape;
  const out = tape.tensor(shape, x);
  const indices = tape.arena.constant(new Int32Array(out.size).map((_, index) => source(index)));
  return tape.record(
    out,
    ({ kernels }) => kernels.gather(out.address, x.address, indices, out.size, lanes),
    (gradients, dOut) => {
      const dX = gradients.of(x);
      gradients.steps.push(({ kernels }) => kernels.gatherBackward(dX, dOut, indices, out.size, lanes));
    },
  );
}

/** The sum of `parts`, each moved along by its number of elements in `shifts`. */
function overlay(tape: Tape, shape: readonly number[], parts: readonly Tensor[], shifts: readonly number[]): Tensor {
  const { lanes } = tape;
  const out = tape.tensor(shape, ...parts);
  return tape.record(
    out,
    ({ kernels }) => {
      kernels.clear(out.address, out.size * lanes);
      for (let part = 0; part < parts.length; part++) {
        kernels.addInto(out.address + 4 * shifts[part] * lanes, parts[part].address, parts[part].size * lanes);
      }
    },
    (gradients, dOut) => {
      parts.forEach((x, part) => {
        const dX = gradients.of(x);
        gradients.steps.push(({ kernels }) => kernels.addInto(dX, dOut + 4 * shifts[part] * lanes, x.size * lanes));
      });
    },
  );
}

export function add(tape: Tape, ...terms: Tensor[]): Tensor {
  return overlay(tape, terms[0].shape, terms, new Array(terms.length).fill(0));
}

export function concatenate(tape: Tape, a: Tensor, b: Tensor): Tensor {
  return overlay(tape, [a.size + b.size], [a, b], [0, a.size]);
}

/** `weights` is [groups × outputs × inputs]. */
export interface Affine {
  readonly weights: Weights;
  /** One for each output of each group. */
  readonly biases: Weights;
  /** Applies ReLU. */
  readonly rectify: boolean;
}

/** ReLU's gradient is applied along with that of the biases, so it cannot be had without them. */
type Linear = Affine | { readonly weights: Weights; readonly biases?: undefined; readonly rectify?: undefined };

/** Maps `x`, of shape [groups, inputs, positions], to [groups, outputs, positions]. Each group has its own matrix. */
export function linear(tape: Tape, x: Tensor, { weights, biases, rectify }: Linear): Tensor {
  const [groups, inputs, positions] = x.shape;
  const outputs = weights.size / (groups * inputs);
  const out = tape.tensor([groups, outputs, positions], weights);
  const columns = positions * tape.lanes;
  const [xStep, outStep, weightStep] = [4 * inputs * columns, 4 * outputs * columns, 4 * outputs * inputs];
  const flags = rectify ? RECTIFY : 0;
  return tape.record(
    out,
    ({ kernels }) => {
      for (let group = 0; group < groups; group++) {
        const matrix = weights.address + group * weightStep;
        const bias = biases ? biases.address + 4 * group * outputs : 0;
        const to = out.address + group * outStep;
        kernels.multiply(to, matrix, x.address + group * xStep, outputs, columns, inputs, 0, bias, flags);
      }
    },
    (gradients, dOut) => {
      if (biases) {
        const [dBiases, rectified] = [gradients.of(biases), rectify ? out.address : 0];
        gradients.steps.push(({ kernels }) => kernels.biasBackward(dBiases, dOut, rectified, biases.size, columns));
      }
      const dWeights = gradients.claim(weights);
      const dX = x.constant ? undefined : gradients.claim(x);
      gradients.steps.push(({ kernels }) => {
        for (let group = 0; group < groups; group++) {
          const from = dOut + group * outStep;
          const dMatrix = dWeights.at + group * weightStep;
          kernels.dotRows(dMatrix, from, x.address + group * xStep, outputs, inputs, columns, dWeights.add ? ADD : 0);
          if (!dX) continue;
          const matrix = weights.address + group * weightStep;
          kernels.multiply(dX.at + group * xStep, matrix, from, inputs, columns, outputs, 1, 0, dX.add ? ADD : 0);
        }
      });
    },
  );
}

/** Weights as a tensor that is the same for every row. */
export function broadcast(tape: Tape, weights: Weights, shape: readonly number[]): Tensor {
  return reshape(linear(tape, tape.filled([1, 1, 1], 1), { weights }), shape);
}

/** The vectors along the last axis: how many, and how long. */
function vectorsOf({ shape }: Tensor): [count: number, size: number] {
  return [sizeOf(shape.slice(0, -1)), shape[shape.length - 1]];
}

/** Along the last axis. */
export function softmax(tape: Tape, x: Tensor): Tensor {
  const { lanes } = tape;
  const [vectors, size] = vectorsOf(x);
  const out = tape.tensor(x.shape, x);
  return tape.record(
    out,
    ({ kernels }) => kernels.softmax(out.address, x.address, vectors, size, lanes),
    (gradients, dOut) => {
      const dX = gradients.of(x);
      gradients.steps.push(({ kernels }) => kernels.softmaxBackward(dX, dOut, out.address, vectors, size, lanes));
    },
  );
}

/** Gives each vector s along the last axis the length |s|² / (knee + |s|²). */
export function squash(tape: Tape, x: Tensor, knee: number): Tensor {
  const { lanes } = tape;
  const [vectors, size] = vectorsOf(x);
  const out = tape.tensor(x.shape, x);
  return tape.record(
    out,
    ({ kernels }) => kernels.squash(out.address, x.address, vectors, size, lanes, knee),
    (gradients, dOut) => {
      const dX = gradients.of(x);
      gradients.steps.push(({ kernels }) => kernels.squashBackward(dX, dOut, x.address, vectors, size, lanes, knee));
    },
  );
}

/** The pair [f, 1 - f], where f is the one number in `rate` clamped to [0, 1]. */
export function shares(tape: Tape, rate: Weights): Tensor {
  const { lanes } = tape;
  const out = tape.tensor([2], rate);
  const [rateAt, first] = [rate.address / 4, out.address / 4];
  return tape.record(
    out,
    ({ floats }) => {
      const share = clampShare(floats[rateAt]);
      floats.fill(share, first, first + lanes).fill(1 - share, first + lanes, first + 2 * lanes);
    },
    (gradients, dOut) => {
      const [dRate, dFirst] = [gradients.of(rate) / 4, dOut / 4];
      gradients.steps.push(({ floats }) => {
        if (clampShare(floats[rateAt]) !== floats[rateAt]) return;
        for (let at = dFirst; at < dFirst + lanes; at++) floats[dRate] += floats[at] - floats[at + lanes];
      });
    },
  );
}

export function clampShare(rate: number): number {
  return Math.min(1, Math.max(0, rate));
}

/**
 * Filters of width 3 along the constant `x`, then ReLU, then the larger of each pair: [filters, ⌈size / 2⌉].
 * Zeros pad both ends, so that the first and last features count as much as the others.
 */
export function convolvePool(tape: Tape, x: Tensor, weights: Weights, biases: Weights): Tensor {
  const { lanes } = tape;
  const [filters, pools] = [biases.size, Math.ceil(x.size / 2)];
  const padded = gather(tape, x, [2 * pools + 2], (index) => (index <= x.size ? index - 1 : -1)).address;
  const out = tape.tensor([filters, pools], weights);
  return tape.record(
    out,
    ({ kernels }) => kernels.convolvePool(out.address, padded, weights.address, biases.address, filters, pools, lanes),
    (gradients, dOut) => {
      const [dWeights, dBiases] = [gradients.of(weights), gradients.of(biases)];
      gradients.steps.push(({ kernels }) =>
        kernels.convolvePoolBackward(
          dWeights,
          dBiases,
          dOut,
          out.address,
          padded,
          weights.address,
          filters,
          pools,
          lanes,
        ),
      );
    },
  );
}

/**
 * The next state, [hidden, cell] × units, from the input, forget, candidate and output gates before activation. No other
 * operation may use `gates`.
 */
export function lstmCell(tape: Tape, gates: Tensor, previous: Tensor): Tensor {
  const units = previous.size / 2;
  const count = units * tape.lanes;
  const kept = tape.tensor([5, units]).address;
  const out = tape.tensor([2, units], gates, previous);
  return tape.record(
    out,
    ({ kernels }) => kernels.lstmCell(out.address, kept, gates.address, previous.address, count),
    (gradients, dOut) => {
      const [dGates, dPrevious] = [gradients.claim(gates).at, gradients.of(previous)];
      gradients.steps.push(({ kernels }) =>
        kernels.lstmCellBackward(dGates, dPrevious, dOut, kept, previous.address, count),
      );
    },
  );
}
