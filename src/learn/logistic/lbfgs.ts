import { addScaled, dot } from "../vectors.ts";

/** Writes the gradient at `point`, and returns the value there. */
export type Objective = (point: Float64Array, gradient: Float64Array) => number;

const MEMORY = 20;
const MOST_HALVINGS = 20;
/** A step must gain this share of what its slope promised. */
const SUFFICIENT_GAIN = 1e-4;

interface Curvature {
  readonly step: Float64Array;
  readonly change: Float64Array;
  readonly product: number;
}

/** The gradient times the estimated inverse of the Hessian, by the two-loop recursion. `history` is newest first. */
function ascent(gradient: Float64Array, history: readonly Curvature[]): Float64Array {
  const direction = gradient.slice();
  const shares = history.map(({ step, change, product }) => {
    const share = dot(step, direction) / product;
    addScaled(direction, -share, change);
    return share;
  });
  const scale = history[0] ? history[0].product / dot(history[0].change, history[0].change) : 1;
  for (let at = 0; at < direction.length; at++) direction[at] *= scale;
  for (let at = history.length - 1; at >= 0; at--) {
    const { step, change, product } = history[at];
    addScaled(direction, shares[at] - dot(change, direction) / product, step);
  }
  return direction;
}

/**
 * Moves `point` downhill by limited-memory BFGS, and yields the value after each step. It ends when no part of the
 * gradient is over `tolerance`, or rounding leaves nothing to gain.
 */
export function* descend(objective: Objective, point: Float64Array, tolerance: number): Generator<number> {
  let gradient = new Float64Array(point.length);
  let value = objective(point, gradient);
  let history: Curvature[] = [];
  while (gradient.some((slope) => Math.abs(slope) > tolerance)) {
    const [direction, next] = [ascent(gradient, history), new Float64Array(point.length)];
    const slope = dot(direction, gradient);
    let [length, reached] = [2, Number.POSITIVE_INFINITY];
    for (let halvings = 0; !(reached < value - SUFFICIENT_GAIN * length * slope); halvings++) {
      if (halvings === MOST_HALVINGS) return;
      length /= 2;
      reached = objective(addScaled(point.slice(), -length, direction), next);
    }
    const [step, change] = [direction.map((part) => -length * part), addScaled(next.slice(), -1, gradient)];
    const product = dot(step, change);
    if (product > 0) history = [{ step, change, product }, ...history.slice(0, MEMORY - 1)];
    addScaled(point, 1, step);
    [value, gradient] = [reached, next];
    yield value;
  }
}
