import { DOUBLES, RESULTS, RUN_ROWS, scaleKernel, VALUES } from "./scale-kernel.ts";

export const SCALINGS = ["robust", "standard", "min-max", "none"] as const;
export type Scaling = (typeof SCALINGS)[number];

/**
 * A quantity becomes `(x - centre) * factor`, after the signed logarithm if asked, held within ±`limit`; a missing one
 * becomes `fill`.
 */
export type QuantityScale = { logarithm: boolean; centre: number; factor: number; fill: number; limit: number };

const ROBUST_LIMIT = 8;
/** Keeps sums of squares of outputs within 32-bit range. */
const LINEAR_LIMIT = 1e15;
/**
 * The first value; the count, sum and sum of squares of the offsets from it, which keep a small spread visible beside a
 * large mean; the least value and the greatest.
 */
const NO_TOTALS = [Number.NaN, 0, 0, 0, Infinity, -Infinity];

export function fitQuantity(column: Float32Array, scaling: Scaling): QuantityScale {
  const logarithm = scaling === "robust";
  const { scratch, kernel } = scaleKernel(8 * NO_TOTALS.length);
  scratch.doubles.set(NO_TOTALS, RESULTS / 8);
  for (let first = 0; first < column.length; first += RUN_ROWS) {
    const run = column.subarray(first, first + RUN_ROWS);
    scratch.floats.set(run);
    kernel.measure(VALUES, run.length, logarithm, DOUBLES, RESULTS);
  }
  const { 0: origin, 1: count, 2: sum, 3: squares, 4: min, 5: max } = scratch.doubles.subarray(RESULTS / 8);
  const limit = logarithm ? ROBUST_LIMIT : LINEAR_LIMIT;
  if (count === 0) return { logarithm, centre: 0, factor: 0, fill: 0, limit };
  const mean = origin + sum / count;
  const deviation = Math.sqrt(Math.max(0, squares / count - (sum / count) ** 2));
  const [centre, spread] = scaling === "none" ? [0, 1] : scaling === "min-max" ? [min, max - min] : [mean, deviation];
  // A column that never varied taught the model nothing, so a new value in it must not move the result.
  const factor = spread > 0 ? 1 / spread : 0;
  return { logarithm, centre, factor, fill: (mean - centre) * factor, limit };
}
