import { Random } from "../../core/random.ts";
import { featureRows } from "../../model/features.ts";
import type { Features } from "../../model/predictor.ts";
import { gather, sharedArray } from "../../table/arrays.ts";
import { rowGroups } from "../../table/repeats.ts";
import type { FitContext, TrainingSet } from "../learner.ts";

/** Training rows with repeats merged and weightless rows left out. They are shuffled within each class. */
export interface DistinctSet {
  readonly features: Features;
  readonly labels: Int32Array;
  readonly counts: Int32Array;
  readonly weights: Float32Array;
  /** The classes that have rows, and how many each has. The rows are in this order. */
  readonly classes: Int32Array;
  readonly sizes: Int32Array;
}

/** The largest size at which classes can be cut off without their sum passing `limit`. */
function classCap(sizes: readonly number[], limit: number): number {
  let room = limit;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(room / (sizes.length - index));
    if (size > share) return Math.max(1, share);
    room -= size;
  }
  return limit;
}

/**
 * Past `limit` rows it thins the largest classes, says so, and raises their weights to make up for it.
 * `reason` completes the notice, as in "an SVM's time grows with the square of its rows".
 */
export function distinctSet(data: TrainingSet, limit: number, reason: string, context: FitContext): DistinctSet {
  const { rows, columns } = data.features;
  const { groups, count } = rowGroups([...columns, new Float32Array(data.labels)], rows);
  const counts = new Int32Array(rows);
  const weights = sharedArray(Float32Array, rows);
  const firsts = new Int32Array(count).fill(-1);
  const members: number[][] = Array.from({ length: data.classCount }, () => []);
  for (let row = 0; row < rows; row++) {
    const weight = data.weights ? data.weights[row] : 1;
    if (weight === 0) continue;
    if (firsts[groups[row]] < 0) {
      firsts[groups[row]] = row;
      members[data.labels[row]].push(row);
    }
    counts[firsts[groups[row]]]++;
    weights[firsts[groups[row]]] += weight;
  }
  const classes = Int32Array.from(members.keys()).filter((label) => members[label].length > 0);
  const sizes = Array.from(classes, (label) => members[label].length);
  const cap = classCap(sizes, limit);
  const random = new Random(context.seed);
  const kept = ([] as number[]).concat(
    ...Array.from(classes, (label) => thin(random.shuffle(members[label]), cap, weights)),
  );
  const distinct = sizes.reduce((sum, size) => sum + size, 0);
  if (kept.length < distinct) {
    context.onNotice?.(
      `Using ${kept.length} of the ${distinct} distinct rows, at most ${cap} of each class, because ${reason}; ` +
        "the setting max-rows changes this.",
    );
  }
  return {
    features: featureRows(data.features, kept),
    labels: gather(data.labels, kept),
    counts: gather(counts, kept),
    weights: gather(weights, kept),
    classes,
    sizes: Int32Array.from(sizes, (size) => Math.min(size, cap)),
  };
}

function thin(rows: number[], cap: number, weights: Float32Array): number[] {
  if (rows.length <= cap) return rows;
  const kept = rows.slice(0, cap);
  for (const row of kept) weights[row] *= rows.length / cap;
  return kept;
}
