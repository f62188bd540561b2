import * as v from "valibot";
import type { Explainer, Features, Predictor, PredictorShape, Stored } from "../predictor.ts";
import { restorePredictor, storePredictor } from "../stored-predictor.ts";
import restoreAnomaly, { type AnomalyPredictor } from "./anomaly.predictor.ts";

/** A supervised model names the attacks that it knows, and an anomaly detector has a second look at what it passes. */
export class HybridPredictor implements Predictor {
  readonly kind = "hybrid";
  /** Those of `supervised`. */
  readonly importances?: Float32Array;

  constructor(
    readonly supervised: Predictor,
    readonly anomaly: AnomalyPredictor,
  ) {
    this.importances = supervised.importances;
  }

  /** A row is as normal as the warier of the two finds it. What that takes from the normal class goes to `anomaly`. */
  predict(features: Features): Float32Array {
    const [probabilities, second] = [this.supervised.predict(features), this.anomaly.predict(features)];
    const { normalClass, anomalyClass } = this.anomaly.parts;
    for (let start = 0; start < probabilities.length; start += this.anomaly.classCount) {
      const normal = Math.min(probabilities[start + normalClass], second[start + normalClass]);
      probabilities[start + anomalyClass] += probabilities[start + normalClass] - normal;
      probabilities[start + normalClass] = normal;
    }
    return probabilities;
  }

  contributions(features: Features, row: number, label: number): Float32Array {
    const named = label === this.anomaly.parts.anomalyClass ? undefined : this.supervised.contributions;
    return named?.call(this.supervised, features, row, label) ?? this.anomaly.contributions(features, row, label);
  }

  explainer(explainerOf: (part: Predictor) => Explainer): Explainer {
    const [named, unnamed] = [explainerOf(this.supervised), explainerOf(this.anomaly)];
    return {
      method: `${named.method}, and anomalies by ${unnamed.method}`,
      unit: "score in the part of the model that gives it",
      explain: (features, label) =>
        (label === this.anomaly.parts.anomalyClass ? unnamed : named).explain(features, label),
    };
  }

  store(): Stored {
    return { supervised: storePredictor(this.supervised), anomaly: this.anomaly.store() };
  }
}

export default async function restore(stored: unknown, shape: PredictorShape): Promise<Predictor> {
  const { supervised, anomaly } = v.parse(v.object({ supervised: v.unknown(), anomaly: v.unknown() }), stored);
  return new HybridPredictor(await restorePredictor(supervised, shape), restoreAnomaly(anomaly, shape));
}
