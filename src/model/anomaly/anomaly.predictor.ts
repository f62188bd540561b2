import * as v from "valibot";
import { featureRange } from "../features.ts";
import type { Explainer, Features, Predictor, PredictorShape, Stored } from "../predictor.ts";
import { restoreScaler } from "../scaler.ts";
import { classIndex } from "../stored-predictor.ts";
import { Mixture, MOST_CLUSTERS, MOST_INPUTS, MOST_PARTITIONS } from "./mixture.ts";
import { triangleSize } from "./mixture-kernel.ts";

/** Far above what training gives, and low enough that a squared distance stays finite in 32 bits. */
const LARGEST = 1e6;
export const INPUT_LIMIT = 100;

export interface AnomalyParts {
  readonly mixtures: readonly Mixture[];
  /** A row's log-odds of being an anomaly are its surprise less `cut`, over `spread`. */
  readonly cut: number;
  readonly spread: number;
  readonly normalClass: number;
  readonly anomalyClass: number;
}

export function surprisesOf(mixtures: readonly Mixture[], features: Features): Float64Array {
  const surprises = new Float64Array(features.rows);
  for (const mixture of mixtures) mixture.addSurprises(features, surprises);
  return surprises;
}

/** Scores a row by how unlike the normal rows it is. Other classes than those two get nothing. */
export class AnomalyPredictor implements Predictor {
  readonly kind = "anomaly";

  constructor(
    readonly parts: AnomalyParts,
    readonly classCount: number,
  ) {}

  predict(features: Features): Float32Array {
    const { mixtures, cut, spread, normalClass, anomalyClass } = this.parts;
    const probabilities = new Float32Array(features.rows * this.classCount);
    surprisesOf(mixtures, features).forEach((surprise, row) => {
      const normal = 1 / (1 + Math.exp((surprise - cut) / spread));
      probabilities[row * this.classCount + normalClass] = normal;
      probabilities[row * this.classCount + anomalyClass] = 1 - normal;
    });
    return probabilities;
  }

  contributions(features: Features, row: number, label: number): Float32Array {
    return this.explain(featureRange(features, row, row + 1), label).subarray(0, -1);
  }

  explainer(): Explainer {
    const method = "exact shares of the distance from the nearest cluster of normal rows";
    return { method, unit: "log-odds", explain: (features, label) => this.explain(features, label) };
  }

  store(): Stored {
    const mixtures = this.parts.mixtures.map(({ parts: { scaler, partitions, centres, whitenings, surprises } }) => ({
      features: scaler.features.length,
      scaler: scaler.store(),
      partitions,
      centres,
      whitenings,
      surprises,
    }));
    return { ...this.parts, mixtures };
  }

  private explain(features: Features, label: number): Float32Array {
    const { mixtures, cut, spread, normalClass } = this.parts;
    const stride = features.columns.length + 1;
    const values = new Float32Array(features.rows * stride);
    for (const mixture of mixtures) mixture.addContributions(features, values);
    for (let base = stride - 1; base < values.length; base += stride) values[base] -= cut;
    const factor = (label === normalClass ? -1 : 1) / spread;
    for (let at = 0; at < values.length; at++) values[at] *= factor;
    return values;
  }
}

const within = (least: number) => v.pipe(v.number(), v.minValue(least), v.maxValue(LARGEST ** 2));
const Floats = v.pipe(
  v.instance(Float32Array),
  v.check((values) => values.every((value) => Math.abs(value) <= LARGEST), "a number is out of range"),
);
const StoredMixture = v.object({
  features: v.number(),
  scaler: v.unknown(),
  partitions: v.pipe(
    v.instance(Int32Array),
    v.check((sizes) => sizes.length > 0 && sizes.length <= MOST_PARTITIONS),
    v.check((sizes) => sizes.every((size) => size > 0 && size <= MOST_CLUSTERS)),
  ),
  centres: Floats,
  whitenings: Floats,
  surprises: Floats,
});

function restoreMixture({ features, ...stored }: v.InferOutput<typeof StoredMixture>, firstFeature: number): Mixture {
  const scaler = restoreScaler(stored.scaler, features);
  const [{ width }, clusters] = [scaler, stored.surprises.length];
  const bounded = scaler.features.every((scale) => "categories" in scale || scale.limit === INPUT_LIMIT);
  const sized = width > 0 && width <= MOST_INPUTS && clusters === stored.partitions.reduce((sum, size) => sum + size);
  const whole =
    stored.centres.length === clusters * width && stored.whitenings.length === clusters * triangleSize(width);
  if (!bounded || !sized || !whole) throw new Error("its clusters do not match its columns");
  return new Mixture({ ...stored, scaler, firstFeature });
}

export default function restore(stored: unknown, shape: PredictorShape): AnomalyPredictor {
  const classes = { normalClass: classIndex(shape), anomalyClass: classIndex(shape) };
  const parts = v.parse(
    v.object({ mixtures: v.array(StoredMixture), cut: within(-(LARGEST ** 2)), spread: within(1), ...classes }),
    stored,
  );
  let described = 0;
  const mixtures = parts.mixtures.map((mixture) => {
    described += mixture.features;
    return restoreMixture(mixture, described - mixture.features);
  });
  if (described !== shape.featureCount || parts.normalClass === parts.anomalyClass) {
    throw new Error("its mixtures do not match its columns and classes");
  }
  return new AnomalyPredictor({ ...parts, mixtures }, shape.classCount);
}
