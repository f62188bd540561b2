import * as v from "valibot";
import { InputError } from "../core/errors.ts";
import { copyValues, sharedArray } from "../table/arrays.ts";
import type { Features, Stored } from "./predictor.ts";
import { fitQuantity, type QuantityScale, SCALINGS, type Scaling } from "./quantity-scale.ts";
import { DOUBLES, RESULTS, scaleKernel, VALUES } from "./scale-kernel.ts";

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
  /** Values from one row's start to the next; `width` by default. Padding becomes 0. */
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

/** A category column becomes one 0/1 output for each listed code. */
export type FeatureScale = QuantityScale | { readonly categories: Int32Array };

const DEFAULT_ONE_HOT = 32;
/** Rows written together, few enough that their outputs stay in cache. */
const [BLOCK_ROWS, BLOCK_FLOATS] = [512, 2 ** 19];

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
    const blockRows = Math.min(rows, BLOCK_ROWS, Math.ceil(BLOCK_FLOATS / stride));
    // The kernel may write a row too many. A category's codes follow the rows.
    const codesAt = RESULTS + 8 * Math.ceil(((blockRows + 1) * stride) / 2);
    const { scratch, kernel } = scaleKernel(codesAt - RESULTS + 8 * this.width);
    const block = scratch.floats.subarray(RESULTS / 4, codesAt / 4);
    if (stride > this.width) block.fill(0);
    for (let first = 0; first < rows; first += blockRows) {
      const count = Math.min(blockRows, rows - first);
      this.features.forEach((scale, feature) => {
        const at = RESULTS + 4 * this.starts[feature];
        scratch.floats.set(columns[feature].subarray(first, first + count));
        if ("categories" in scale) {
          scratch.doubles.set(scale.categories, codesAt / 8);
          kernel.oneHot(VALUES, count, codesAt, scale.categories.length, at, 4 * stride);
        } else {
          const { logarithm, centre, factor, fill, limit } = scale;
          kernel.scale(VALUES, count, logarithm, DOUBLES, centre, factor, fill, limit, at, 4 * stride);
        }
      });
      copyValues(block.subarray(0, count * stride), out, first * stride);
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
