import { featureRange } from "../../model/features.ts";
import { Arena } from "../../model/neural/arena.ts";
import type { Scaler } from "../../model/scaler.ts";
import { rowIndices } from "../../table/arrays.ts";
import { ADD } from "../../wasm/matrix.ts";
import type { DistinctSet } from "../kernel/distinct-set.ts";
import type { Objective } from "./lbfgs.ts";

/** Rows that go through the kernels together, and stay in the cache between their scores and their gradient. */
const LANES = 64;

/**
 * The mean cross-entropy of a softmax over the set's classes, plus `penalty` times half the squared weights over the
 * rows' total weight. A point holds each class's weights, and then the intercepts, which are not penalised.
 */
export function penalisedLikelihood(set: DistinctSet, scaler: Scaler, penalty: number): Objective {
  const [{ features, weights }, { width }, classes] = [set, scaler, set.classes.length];
  const [blocks, weightCount] = [Math.ceil(features.rows / LANES), classes * width];
  const targets = set.labels.map((label) => set.classes.indexOf(label));
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const arena = new Arena();
  const [pointAt, slopesAt] = [arena.allocate(weightCount + classes), arena.allocate(weightCount)];
  const [scoresAt, scaledAt] = [arena.allocate(classes * LANES), arena.allocate(width * LANES)];
  const [lanesAt, rowsAt] = [arena.constant(rowIndices(LANES)), arena.allocate(blocks * width * LANES)];
  const { kernels, floats } = arena.createMachine();
  const blockAt = (block: number): number => rowsAt + 4 * block * width * LANES;
  for (let block = 0; block < blocks; block++) {
    scaler.transform(featureRange(features, block * LANES, (block + 1) * LANES), {
      into: floats.subarray(scaledAt / 4),
    });
    kernels.loadRows(blockAt(block), scaledAt, lanesAt, width, LANES);
  }
  const scores = floats.subarray(scoresAt / 4, scoresAt / 4 + classes * LANES);

  /** Turns a block's probabilities into the slopes of its loss, and returns the loss. */
  function differentiate(first: number, gradient: Float64Array): number {
    let loss = 0;
    for (let lane = 0; lane < LANES; lane++) {
      const [weight, target] = first + lane < targets.length ? [weights[first + lane], targets[first + lane]] : [0, 0];
      loss -= weight * Math.log(scores[target * LANES + lane]);
      scores[target * LANES + lane] -= 1;
      for (let label = 0; label < classes; label++) {
        scores[label * LANES + lane] *= weight;
        gradient[weightCount + label] += scores[label * LANES + lane];
      }
    }
    return loss;
  }

  return (point, gradient) => {
    floats.set(point, pointAt / 4);
    kernels.clear(slopesAt, weightCount);
    gradient.fill(0);
    let loss = 0;
    for (let block = 0; block < blocks; block++) {
      kernels.multiply(scoresAt, pointAt, blockAt(block), classes, LANES, width, 0, pointAt + 4 * weightCount, 0);
      kernels.softmax(scoresAt, scoresAt, 1, classes, LANES);
      loss += differentiate(block * LANES, gradient);
      kernels.dotRows(slopesAt, scoresAt, blockAt(block), classes, width, LANES, ADD);
    }
    for (let at = 0; at < weightCount; at++) {
      gradient[at] = floats[slopesAt / 4 + at] + penalty * point[at];
      loss += (penalty * point[at] ** 2) / 2;
    }
    for (let at = 0; at < gradient.length; at++) gradient[at] /= total;
    return loss / total;
  };
}
