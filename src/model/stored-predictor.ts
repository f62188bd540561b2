import * as v from "valibot";
import { InputError } from "../core/errors.ts";
import type { Predictor, PredictorShape, RestorePredictor, Stored } from "./predictor.ts";

const restorers = import.meta.glob<{ default: RestorePredictor }>("./**/*.predictor.ts");
const StoredPredictor = v.object({ kind: v.string(), state: v.unknown() });

export function storePredictor(predictor: Predictor): Stored {
  return { kind: predictor.kind, state: predictor.store() };
}

/** Loads only the code for the kind that was stored, which keeps start-up short. */
export async function restorePredictor(stored: unknown, shape: PredictorShape): Promise<Predictor> {
  const { kind, state } = v.parse(StoredPredictor, stored);
  const path = Object.keys(restorers).find((candidate) => candidate.endsWith(`/${kind}.predictor.ts`));
  if (!path) throw new InputError(`it holds a "${kind}" predictor, which this version of Weir does not know`);
  return (await restorers[path]()).default(state, shape);
}

export function featureIndex({ featureCount }: PredictorShape) {
  return v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(featureCount - 1));
}

export function classIndex({ classCount }: PredictorShape) {
  return v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(classCount - 1));
}
