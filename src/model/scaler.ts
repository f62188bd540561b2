import * as v from "valibot";
import { InputError } from "../core/errors.ts";
import { sharedArray } from "../table/arrays.ts";
import type { Features, Stored } from "./predictor.ts";

export const SCALINGS = ["robust", "standard", "min-max", "none"] as const;
export type Scaling = (typeof SCALINGS)[number];

/** For a learner's parameter schema. */
export const SCALING_PARAMETER = {
  type: "choice",
  default: "robust",
  choices: SCALINGS,
  help: "how numeric columns are scaled; robust takes a signed logarithm, then standardises",
} as const;

export interface ScalerOptions {
  scaling?: Scaling;
  /** Each category column gets an output for each of its commonest values, up to this many. 0 scales the codes. */
  oneHot?: number;
}

export interface ScalerLayout {
  /** Values from one row's start to the next; `width` by default. Padding is left as it is. */
  stride?: number;
  into?: Float32Array;
}

const StoredScaler = v.object({
  features: v.array(
    v.union([
      v.object({ categories: v.instance(Int32Array) }),
      v.object({ logarithm: v.boolean(), centre: finite(), factor: finite(), fill: finite(), limit: finite() }),
    ]),
  ),
});

function finite() {
  return v.pipe(v.number(), v.finite());
}

/**
 * A quantity becomes `(x - centre) * factor`, after the signed logarithm if asked, held within ±`limit`; a missing one
 * becomes `fill`. A category column becomes one 0/1 output for each listed code.
 */
export type FeatureScale = QuantityScale | { readonly categories: Int32Array };
type QuantityScale = { logarithm: boolean; centre: number; factor: number; fill: number; limit: number };

const DEFAULT_ONE_HOT = 32;
const ROBUST_LIMIT = 8;
/** Keeps sums of squares of outputs within 32-bit range. */
const LINEAR_LIMIT = 1e15;
/** Rows written together, few enough that their outputs stay in cache. */
const BLOCK_ROWS = 128;
const SMALL_LOGS = Float64Array.from({ length: 2048 }, (_, value) => Math.log(1 + value));

function signedLog(value: number): number {
  if ((value & (SMALL_LOGS.length - 1)) === value) return SMALL_LOGS[value];
  return value < 0 ? -Math.log(1 - value) : Math.log(1 + value);
}

function fitQuantity(column: Float32Array, scaling: Scaling): QuantityScale {
  const logarithm = scaling === "robust";
  let [count, sum, squares, min, max, origin] = [0, 0, 0, Infinity, -Infinity, 0];
  for (let row = 0; row < column.length; row++) {
    if (Number.isNaN(column[row])) continue;
    const value = logarithm ? signedLog(column[row]) : column[row];
    // Measuring from the first value keeps a small spread visible beside a large mean.
    if (count++ === 0) origin = value;
    sum += value - origin;
    squares += (value - origin) * (value - origin);
    if (value < min) min = value;
    if (value > max) max = value;
  }
  const limit = logarithm ? ROBUST_LIMIT : LINEAR_LIMIT;
  if (count === 0) return { logarithm, centre: 0, factor: 0, fill: 0, limit };
  const mean = origin + sum / count;
  const deviation = Math.sqrt(Math.max(0, squares / count - (sum / count) ** 2));
  const [centre, spread] = scaling === "none" ? [0, 1] : scaling === "min-max" ? [min, max - min] : [mean, deviation];
  // A column that never varied taught the model nothing, so a new value in it must not move the result.
  const factor = spread > 0 ? 1 / spread : 0;
  return { logarithm, centre, factor, fill: (mean - centre) * factor, limit };
}

function commonestCodes(column: Float32Array, categoryCount: number, most: number): Int32Array {
  const counts = new Int32Array(categoryCount);
  for (let row = 0; row < column.length; row++) if (column[row] >= 0) counts[column[row]]++;
  const present = Int32Array.from(counts.keys()).filter((code) => counts[code] > 0);
  if (present.length === 0) return Int32Array.of(0);
  return present
    .sort((a, b) => counts[b] - counts[a] || a - b)
    .slice(0, most)
    .sort();
}

function writeQuantity(
  scale: QuantityScale,
  values: Float32Array,
  out: Float32Array,
  at: number,
  stride: number,
): void {
  const { logarithm, centre, factor, fill, limit } = scale;
  for (let row = 0; row < values.length; row++, at += stride) {
    const value = values[row];
    const scaled = Number.isNaN(value) ? fill : ((logarithm ? signedLog(value) : value) - centre) * factor;
    out[at] = Math.abs(scaled) > limit ? Math.sign(scaled) * limit : scaled;
  }
}

function writeOneHot(codes: Int32Array, values: Float32Array, out: Float32Array, at: number, stride: number): void {
  for (let row = 0; row < values.length; row++, at += stride) {
    const value = values[row];
    for (let slot = 0; slot < codes.length; slot++) out[at + slot] = codes[slot] === value ? 1 : 0;
  }
}

/** Turns encoded rows into the dense, finite, comparably scaled vectors that distances and networks need. */
export class Scaler {
  readonly features: readonly FeatureScale[];
  /** Where each feature's outputs begin within a row. */
  readonly starts: readonly number[];
  /** Outputs for each row. */
  readonly width: number;

  constructor(features: readonly FeatureScale[]) {
    let width = 0;
    this.features = features;
    this.starts = features.map((scale) => {
      const start = width;
      width += "categories" in scale ? scale.categories.length : 1;
      return start;
    });
    this.width = width;
  }

  /** Row after row, in shared memory unless `into` is given. */
  transform({ rows, columns }: Features, { stride = this.width, into }: ScalerLayout = {}): Float32Array {
    const out = into ?? sharedArray(Float32Array, rows * stride);
    for (let first = 0; first < rows; first += BLOCK_ROWS) {
      this.features.forEach((scale, feature) => {
        const values = columns[feature].subarray(first, Math.min(rows, first + BLOCK_ROWS));
        const at = first * stride + this.starts[feature];
        if ("categories" in scale) writeOneHot(scale.categories, values, out, at, stride);
        else writeQuantity(scale, values, out, at, stride);
      });
    }
    return out;
  }

  store(): Stored {
    return { features: this.features };
  }
}

export function fitScaler(
  features: Features,
  { scaling = "robust", oneHot = DEFAULT_ONE_HOT }: ScalerOptions = {},
): Scaler {
  return new Scaler(
    features.columns.map((column, feature) => {
      const categoryCount = features.categoryCounts[feature];
      if (categoryCount > 0 && oneHot > 0) return { categories: commonestCodes(column, categoryCount, oneHot) };
      return fitQuantity(column, categoryCount > 0 && scaling === "robust" ? "standard" : scaling);
    }),
  );
}

export function restoreScaler(stored: unknown, featureCount: number): Scaler {
  const { features } = v.parse(StoredScaler, stored);
  if (features.length !== featureCount) throw new InputError("its scaler does not match its columns");
  return new Scaler(features);
}
