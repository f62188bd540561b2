import type { Features } from "../../model/predictor.ts";
import { SCALINGS } from "../../model/quantity-scale.ts";
import { type FeatureScale, fitScaler, Scaler } from "../../model/scaler.ts";

export const NETWORK_SCALINGS = [...SCALINGS, "mixed"] as const;

/** A category column with no categories has no outputs. */
const DROPPED: FeatureScale = { categories: new Int32Array(0) };

function isDiscrete(column: Float32Array): boolean {
  return column.every((value) => Number.isInteger(value) || Number.isNaN(value));
}

function isConstant(scale: FeatureScale): boolean {
  return "categories" in scale ? scale.categories.length < 2 : scale.factor === 0;
}

/** The capsule paper's rule: discrete columns are min-max scaled and continuous ones standardised. */
function mixedScales(features: Features, oneHot: number): FeatureScale[] {
  const discrete = fitScaler(features, { scaling: "min-max", oneHot }).features;
  const continuous = fitScaler(features, { scaling: "standard", oneHot }).features;
  return features.columns.map((column, feature) => (isDiscrete(column) ? discrete : continuous)[feature]);
}

/** Drops constant columns, unless that would leave none. */
export function fitInputs(features: Features, scaling: (typeof NETWORK_SCALINGS)[number], oneHot: number): Scaler {
  const scales =
    scaling === "mixed" ? mixedScales(features, oneHot) : fitScaler(features, { scaling, oneHot }).features;
  return new Scaler(scales.every(isConstant) ? scales : scales.map((scale) => (isConstant(scale) ? DROPPED : scale)));
}
