import * as v from "valibot";
import { rowsWhere } from "../table/arrays.ts";
import { featureRows } from "./features.ts";
import type { Features, Predictor, PredictorShape, Stored } from "./predictor.ts";
import { featureIndex, restorePredictor, storePredictor } from "./stored-predictor.ts";

/** Two predictors over the same features and classes: one for rows that lack a feature, and one for the rest. */
export class RoutedPredictor implements Predictor {
  readonly kind = "routed";
  /** Those of `missing`. */
  readonly importances?: Float32Array;

  constructor(
    readonly feature: number,
    readonly missing: Predictor,
    readonly present: Predictor,
  ) {
    this.importances = missing.importances;
  }

  predict(features: Features): Float32Array {
    const column = features.columns[this.feature];
    const lacking = rowsWhere(features.rows, (row) => Number.isNaN(column[row]));
    if (lacking.length === features.rows) return this.missing.predict(features);
    const probabilities = this.present.predict(features);
    if (lacking.length === 0) return probabilities;
    const others = this.missing.predict(featureRows(features, lacking));
    const classes = probabilities.length / features.rows;
    for (const [at, row] of lacking.entries()) {
      probabilities.set(others.subarray(at * classes, (at + 1) * classes), row * classes);
    }
    return probabilities;
  }

  contributions(features: Features, row: number, classIndex: number): Float32Array {
    const predictor = Number.isNaN(features.columns[this.feature][row]) ? this.missing : this.present;
    return predictor.contributions?.(features, row, classIndex) ?? new Float32Array(features.columns.length);
  }

  store(): Stored {
    return { feature: this.feature, missing: storePredictor(this.missing), present: storePredictor(this.present) };
  }
}

export default async function restore(stored: unknown, shape: PredictorShape): Promise<Predictor> {
  const { feature, missing, present } = v.parse(
    v.object({ feature: featureIndex(shape), missing: v.unknown(), present: v.unknown() }),
    stored,
  );
  return new RoutedPredictor(feature, await restorePredictor(missing, shape), await restorePredictor(present, shape));
}
