import type { MatrixKernels } from "../../wasm/matrix.ts";

type At = number;

/**
 * The functions of `assembly/neural.ts`. `At` is a byte address and `dX` is the gradient of `x`. `lanes` is how many
 * floats stand side by side for one element of a tensor. Every backward kernel adds to the gradients that it writes.
 */
export interface NeuralKernels extends MatrixKernels {
  clear(at: At, count: number): void;
  addInto(out: At, x: At, count: number): void;
  /** Element i of `out` becomes element `indices[i]` of `x`, or is left alone if that is negative. */
  gather(out: At, x: At, indices: At, count: number, lanes: number): void;
  gatherBackward(dX: At, dOut: At, indices: At, count: number, lanes: number): void;
  /** Turns the listed rows of a row-major matrix into lanes. */
  loadRows(out: At, matrix: At, rows: At, width: number, lanes: number): void;
  /** Sums each row of `dOut`. If `rectified` is a ReLU's output, first zeroes `dOut` wherever that is 0. */
  biasBackward(dBiases: At, dOut: At, rectified: At, rows: number, columns: number): void;
  /** Three nested loops of out += a × b, in each lane. `loops` has a count and three byte steps for each. */
  contract(out: At, a: At, b: At, loops: At, lanes: number, add: boolean): void;
  softmax(out: At, x: At, vectors: number, size: number, lanes: number): void;
  softmaxBackward(dX: At, dOut: At, out: At, vectors: number, size: number, lanes: number): void;
  squash(out: At, x: At, vectors: number, size: number, lanes: number, knee: number): void;
  squashBackward(dX: At, dOut: At, x: At, vectors: number, size: number, lanes: number, knee: number): void;
  /** Filters of width 3, ReLU, then the larger of each pair. `x` has 2 × `pools` + 2 elements. */
  convolvePool(out: At, x: At, weights: At, biases: At, filters: number, pools: number, lanes: number): void;
  convolvePoolBackward(
    dWeights: At,
    dBiases: At,
    dOut: At,
    out: At,
    x: At,
    weights: At,
    filters: number,
    pools: number,
    lanes: number,
  ): void;
  /** In blocks of `count` floats: `state` and `previous` have 2, `gates` has 4, and `kept` has 5 for the gradient. */
  lstmCell(state: At, kept: At, gates: At, previous: At, count: number): void;
  /** Unlike the others, it replaces `dGates`. */
  lstmCellBackward(dGates: At, dPrevious: At, dState: At, kept: At, previous: At, count: number): void;
  /** One step on the sum, in order, of `shards` gradients that lie `gradientGap` bytes apart. */
  adam(
    weights: At,
    means: At,
    squares: At,
    gradients: At,
    gradientGap: number,
    shards: number,
    count: number,
    meanDecay: number,
    squareDecay: number,
    rate: number,
    epsilon: number,
  ): void;
}
