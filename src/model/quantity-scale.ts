import { scratchMemory } from "../wasm/scratch.ts";

export const SCALINGS = ["robust", "standard", "min-max", "none"] as const;
export type Scaling = (typeof SCALINGS)[number];

/**
 * A quantity becomes `(x - centre) * factor`, after the signed logarithm if asked, held within ±`limit`; a missing one
 * becomes `fill`.
 */
export type QuantityScale = { logarithm: boolean; centre: number; factor: number; fill: number; limit: number };

type Address = number;

/** Both functions need room for one more value, and for twice as many `doubles` and a few more. */
interface ScaleKernel {
  /** Adds the values that are not missing to six doubles like `NO_TOTALS`. */
  measure(values: Address, count: number, logarithm: boolean, doubles: Address, totals: Address): void;
  /** In place. */
  scale(
    values: Address,
    count: number,
    logarithm: boolean,
    doubles: Address,
    centre: number,
    factor: number,
    fill: number,
    limit: number,
  ): void;
}

const ROBUST_LIMIT = 8;
/** Keeps sums of squares of outputs within 32-bit range. */
const LINEAR_LIMIT = 1e15;
/**
 * The first value; the count, sum and sum of squares of the offsets from it, which keep a small spread visible beside a
 * large mean; the least value and the greatest.
 */
const NO_TOTALS = [Number.NaN, 0, 0, 0, Infinity, -Infinity];
const RUN_ROWS = 2048;
const [VALUES, DOUBLES, TOTALS, END] = [0, 8 * RUN_ROWS, 32 * RUN_ROWS, 33 * RUN_ROWS];

export function fitQuantity(column: Float32Array, scaling: Scaling): QuantityScale {
  const logarithm = scaling === "robust";
  const scratch = scratchMemory(END);
  const kernel = scratch.kernel<ScaleKernel>("scale");
  scratch.doubles.set(NO_TOTALS, TOTALS / 8);
  for (let first = 0; first < column.length; first += RUN_ROWS) {
    const run = column.subarray(first, first + RUN_ROWS);
    scratch.floats.set(run);
    kernel.measure(VALUES, run.length, logarithm, DOUBLES, TOTALS);
  }
  const [origin, count, sum, squares, min, max] = scratch.doubles.subarray(TOTALS / 8);
  const limit = logarithm ? ROBUST_LIMIT : LINEAR_LIMIT;
  if (count === 0) return { logarithm, centre: 0, factor: 0, fill: 0, limit };
  const mean = origin + sum / count;
  const deviation = Math.sqrt(Math.max(0, squares / count - (sum / count) ** 2));
  const [centre, spread] = scaling === "none" ? [0, 1] : scaling === "min-max" ? [min, max - min] : [mean, deviation];
  // A column that never varied taught the model nothing, so a new value in it must not move the result.
  const factor = spread > 0 ? 1 / spread : 0;
  return { logarithm, centre, factor, fill: (mean - centre) * factor, limit };
}

/** Takes up to `RUN_ROWS` values, and writes them `stride` apart. */
export function writeQuantity(
  { logarithm, centre, factor, fill, limit }: QuantityScale,
  values: Float32Array,
  out: Float32Array,
  at: number,
  stride: number,
): void {
  const scratch = scratchMemory(END);
  const { floats } = scratch;
  const { length } = values;
  floats.set(values);
  scratch.kernel<ScaleKernel>("scale").scale(VALUES, length, logarithm, DOUBLES, centre, factor, fill, limit);
  for (let row = 0; row < length; row++, at += stride) out[at] = floats[row];
}
