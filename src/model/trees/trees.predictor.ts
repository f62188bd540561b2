import * as v from "valibot";
import type { RestorePredictor } from "../predictor.ts";
import { MISSING_BIN } from "./bins.ts";
import { TreeEnsemble } from "./ensemble.ts";
import { linkTrees } from "./nodes.ts";

/** Far above any score that training gives, and low enough that no sum of them overflows. */
const LARGEST_SCORE = 1e20;
const LARGEST_WEIGHT = 1e30;

function allWithin(values: ArrayLike<number>, low: number, high: number): boolean {
  for (let at = 0; at < values.length; at++) if (!(values[at] >= low && values[at] <= high)) return false;
  return true;
}

function floats(low: number, high: number) {
  return v.pipe(
    v.instance(Float32Array),
    v.check((values) => allWithin(values, low, high), "a number is out of range"),
  );
}

function ascending<Values extends Float32Array | Int32Array>(maxLength: number) {
  return v.check<Values, string>(
    (values) => values.length <= maxLength && values.every((value, at) => value > (at ? values[at - 1] : -Infinity)),
    "bins are out of order",
  );
}

const Scores = floats(-LARGEST_SCORE, LARGEST_SCORE);
const Weights = floats(0, LARGEST_WEIGHT);
const StoredEnsemble = v.object({
  bins: v.array(
    v.union([
      v.object({ thresholds: v.pipe(v.instance(Float32Array), ascending(MISSING_BIN - 1)) }),
      v.object({ categories: v.pipe(v.instance(Int32Array), ascending(MISSING_BIN)) }),
    ]),
  ),
  trees: v.object({
    nodes: v.instance(Uint32Array),
    sets: v.instance(Uint32Array),
    covers: Weights,
    classes: v.instance(Uint16Array),
    values: Scores,
  }),
  base: Scores,
  link: v.picklist(["none", "softmax"]),
  gains: Weights,
});

const restore: RestorePredictor = (stored, { featureCount, classCount }) => {
  const parts = v.parse(StoredEnsemble, stored);
  if (parts.bins.length !== featureCount || parts.gains.length !== featureCount) {
    throw new Error("its trees do not match its columns");
  }
  if (parts.base.length !== classCount || !allWithin(parts.trees.classes, 0, classCount - 1)) {
    throw new Error("its trees do not match its classes");
  }
  if (parts.link === "none" && !(allWithin(parts.trees.values, 0, 1) && allWithin(parts.base, 0, 1))) {
    throw new Error("a vote is not a probability");
  }
  return new TreeEnsemble(parts, linkTrees(parts.trees, featureCount));
};

export default restore;
