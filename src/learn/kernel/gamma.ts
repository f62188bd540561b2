import { featureRows } from "../../model/features.ts";
import { LARGEST_GAMMA, SMALLEST_GAMMA } from "../../model/kernel/expansion.ts";
import type { Features } from "../../model/predictor.ts";
import type { Scaler } from "../../model/scaler.ts";

const SAMPLE_ROWS = 2000;

/** `given`, or if that is 0, one over the summed variance of the scaled columns. */
export function chooseGamma(given: number, scaler: Scaler, features: Features): number {
  if (given > 0) return Math.max(SMALLEST_GAMMA, given);
  const rows = Math.min(SAMPLE_ROWS, features.rows);
  const sample = Int32Array.from({ length: rows }, (_, at) => (at * features.rows) / rows);
  const dense = scaler.transform(featureRows(features, sample));
  let variance = 0;
  for (let column = 0; column < scaler.width; column++) {
    let sum = 0;
    let squares = 0;
    for (let at = column; at < dense.length; at += scaler.width) {
      const value = dense[at] - dense[column];
      sum += value;
      squares += value * value;
    }
    variance += squares / rows - (sum / rows) ** 2;
  }
  return variance > 0 ? Math.max(SMALLEST_GAMMA, Math.min(LARGEST_GAMMA, 1 / variance)) : 1;
}
