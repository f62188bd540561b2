import * as v from "valibot";
import type { RestorePredictor } from "../predictor.ts";
import { MISSING_BIN } from "./bins.ts";
import { TreeEnsemble } from "./ensemble.ts";
import type { EnsembleParts } from "./ensemble-parts.ts";
import { mountTrees } from "./tree-kernel.ts";

/** Far above any score that training gives, and low enough that no sum of them overflows. */
const LARGEST_SCORE = 1e20;
const LARGEST_WEIGHT = 1e30;

function ascending<Values extends Float32Array | Int32Array>(maxLength: number) {
  return v.check<Values, string>(
    (values) => values.length <= maxLength && values.every((value, at) => value > (at ? values[at - 1] : -Infinity)),
    "bins are out of order",
  );
}

const Floats = v.instance(Float32Array);
const StoredEnsemble = v.object({
  bins: v.array(
    v.union([
      v.object({ thresholds: v.pipe(Floats, ascending(MISSING_BIN - 1)) }),
      v.object({ categories: v.pipe(v.instance(Int32Array), ascending(MISSING_BIN)) }),
    ]),
  ),
  trees: v.object({
    nodes: v.instance(Uint32Array),
    sets: v.instance(Uint32Array),
    covers: Floats,
    classes: v.instance(Uint16Array),
    values: Floats,
  }),
  base: Floats,
  link: v.picklist(["none", "softmax"]),
  gains: Floats,
});

function isInRange(parts: EnsembleParts): boolean {
  const { trees, base, gains, link } = parts;
  const { kernel, addresses } = mountTrees(parts);
  const [low, high] = link === "none" ? [0, 1] : [-LARGEST_SCORE, LARGEST_SCORE];
  return (
    base.every((score) => score >= low && score <= high) &&
    gains.every((gain) => gain >= 0 && gain <= LARGEST_WEIGHT) &&
    kernel.classesBelow(trees.classes.length, base.length) === 1 &&
    kernel.floatsWithin(addresses.values, trees.values.length, low, high) === 1 &&
    kernel.floatsWithin(addresses.covers, trees.covers.length, 0, LARGEST_WEIGHT) === 1
  );
}

const restore: RestorePredictor = (stored, { featureCount, classCount }) => {
  const parts = v.parse(StoredEnsemble, stored);
  if (parts.bins.length !== featureCount || parts.gains.length !== featureCount) {
    throw new Error("its trees do not match its columns");
  }
  if (parts.base.length !== classCount) throw new Error("its trees do not match its classes");
  if (!isInRange(parts)) throw new Error("a class, score or weight in its trees is out of range");
  return new TreeEnsemble(parts);
};

export default restore;
