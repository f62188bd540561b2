import type { Random } from "../../core/random.ts";
import { countCodes } from "../../table/arrays.ts";
import { classWeights } from "../training-set.ts";

/**
 * Leaves about `most` rows in each larger class, by setting the others' weights to 0. A row's chance is in proportion
 * to its weight, so one that stands for a flood always stays, and each that stays takes on the weight passed over.
 */
export function thinClasses(
  labels: Int32Array,
  weights: Float32Array,
  classCount: number,
  most: number,
  random: Random,
): Float32Array {
  const totals = classWeights({ labels, weights, classCount });
  const sizes = countCodes(labels, classCount);
  const steps = totals.map((total, label) => (sizes[label] > most ? total / most : 0));
  const reached = steps.map((step) => (step > 0 ? random.float() * step : 0));
  const thinned = weights.slice();
  for (let row = 0; row < labels.length; row++) {
    const label = labels[row];
    if (weights[row] >= steps[label]) continue;
    reached[label] += weights[row];
    const taken = reached[label] >= steps[label] ? steps[label] : 0;
    reached[label] -= taken;
    thinned[row] = taken;
  }
  return thinned;
}
