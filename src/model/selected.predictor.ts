import * as v from "valibot";
import { featureColumns } from "./features.ts";
import type { Features, Predictor, PredictorShape, Stored } from "./predictor.ts";
import { featureIndex, restorePredictor, storePredictor } from "./stored-predictor.ts";

/** A predictor that sees only some of the features. */
export class SelectedPredictor implements Predictor {
  readonly kind = "selected";
  readonly importances?: Float32Array;
  readonly contributions?: Predictor["contributions"];

  constructor(
    readonly selected: readonly number[],
    readonly inner: Predictor,
    private readonly featureCount: number,
  ) {
    const explain = inner.contributions?.bind(inner);
    this.importances = inner.importances && this.spread(inner.importances);
    this.contributions =
      explain &&
      ((features, row, classIndex) => this.spread(explain(featureColumns(features, selected), row, classIndex)));
  }

  predict(features: Features): Float32Array {
    return this.inner.predict(featureColumns(features, this.selected));
  }

  store(): Stored {
    return { selected: this.selected, inner: storePredictor(this.inner) };
  }

  private spread(values: Float32Array): Float32Array {
    const all = new Float32Array(this.featureCount);
    for (const [at, feature] of this.selected.entries()) all[feature] = values[at];
    return all;
  }
}

export default async function restore(stored: unknown, shape: PredictorShape): Promise<Predictor> {
  const { selected, inner } = v.parse(
    v.object({ selected: v.pipe(v.array(featureIndex(shape)), v.nonEmpty()), inner: v.unknown() }),
    stored,
  );
  const restored = await restorePredictor(inner, { ...shape, featureCount: selected.length });
  return new SelectedPredictor(selected, restored, shape.featureCount);
}
