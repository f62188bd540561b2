import * as v from "valibot";
import { type KernelPca, restoreKernelPca } from "./kernel/kernel-pca.ts";
import type { Features, Predictor, PredictorShape, Stored } from "./predictor.ts";
import { restorePredictor, storePredictor } from "./stored-predictor.ts";

/** A predictor that sees kernel principal components in place of the features. */
export class ProjectedPredictor implements Predictor {
  readonly kind = "projected";

  constructor(
    readonly projection: KernelPca,
    readonly inner: Predictor,
  ) {}

  predict(features: Features): Float32Array {
    return this.inner.predict(this.projection.transform(features));
  }

  store(): Stored {
    return { projection: this.projection.store(), inner: storePredictor(this.inner) };
  }
}

export default async function restore(stored: unknown, shape: PredictorShape): Promise<Predictor> {
  const parts = v.parse(v.object({ projection: v.unknown(), inner: v.unknown() }), stored);
  const projection = restoreKernelPca(parts.projection, shape.featureCount);
  return new ProjectedPredictor(
    projection,
    await restorePredictor(parts.inner, { ...shape, featureCount: projection.width }),
  );
}
