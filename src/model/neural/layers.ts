import { type Affine, concatenate, convolvePool, gather, linear, lstmCell, reshape } from "./operations.ts";
import type { Tape, Tensor } from "./tape.ts";

/** Weights, then biases. Before a ReLU the weights start wider (He's rule), as it passes half of the signal. */
function affine(tape: Tape, inputs: number, outputs: number, rectify: boolean): Affine {
  const weights = tape.learned(outputs * inputs, Math.sqrt((rectify ? 6 : 1) / inputs));
  return { weights, biases: tape.learned(outputs, 0), rectify };
}

function applyToVector(tape: Tape, x: Tensor, layer: Affine): Tensor {
  return reshape(linear(tape, reshape(x, [1, x.size, 1]), layer), [layer.biases.size]);
}

export function dense(tape: Tape, x: Tensor, outputs: number, rectify: boolean): Tensor {
  return applyToVector(tape, x, affine(tape, x.size, outputs, rectify));
}

/** [filters, ⌈size / 2⌉] */
export function pooledConvolution(tape: Tape, x: Tensor, filters: number): Tensor {
  const { weights, biases } = affine(tape, 3, filters, true);
  return convolvePool(tape, x, weights, biases);
}

/** 3×3 filters and ReLU over a square, padded to keep its size: [maps, side²]. */
export function squareConvolution(tape: Tape, x: Tensor, maps: number): Tensor {
  const [side] = x.shape;
  const patches = gather(tape, x, [1, 9, x.size], (index) => {
    const [tap, position] = [Math.floor(index / x.size), index % x.size];
    const row = Math.floor(position / side) + Math.floor(tap / 3) - 1;
    const column = (position % side) + (tap % 3) - 1;
    return Math.min(row, column) < 0 || Math.max(row, column) >= side ? -1 : row * side + column;
  });
  return reshape(linear(tape, patches, affine(tape, 9, maps, true)), [maps, x.size]);
}

/** Reads `x`, of shape [channels, steps], step by step, and returns the last hidden state. */
export function lstm(tape: Tape, x: Tensor, units: number): Tensor {
  const [channels, steps] = x.shape;
  const gates = affine(tape, channels + units, 4 * units, false);
  const hiddenOf = (state: Tensor): Tensor => gather(tape, state, [units], (unit) => unit);
  let state = tape.tensor([2, units]);
  for (let step = 0; step < steps; step++) {
    const input = gather(tape, x, [channels], (channel) => channel * steps + step);
    state = lstmCell(tape, applyToVector(tape, concatenate(tape, input, hiddenOf(state)), gates), state);
  }
  return hiddenOf(state);
}
