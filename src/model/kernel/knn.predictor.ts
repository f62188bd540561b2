import * as v from "valibot";
import type { RestorePredictor } from "../predictor.ts";
import { Knn, MOST_NEIGHBOURS, VOTES } from "./knn.ts";
import { restoreKeptRows } from "./reference-rows.ts";
import { Counts, Numbers } from "./stored-arrays.ts";

const StoredKnn = v.object({
  kept: v.unknown(),
  labels: Counts,
  counts: Counts,
  weights: Numbers,
  neighbours: v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(MOST_NEIGHBOURS)),
  vote: v.picklist(VOTES),
});

const restore: RestorePredictor = (stored, { featureCount, classCount }) => {
  const parts = v.parse(StoredKnn, stored);
  const kept = restoreKeptRows(parts.kept, featureCount);
  const { labels, counts, weights } = parts;
  if ([labels, counts, weights].some(({ length }) => length !== kept.features.rows)) {
    throw new Error("its labels do not match its rows");
  }
  if (labels.some((label, row) => label >= classCount || weights[row] < 0)) throw new Error("a row is out of range");
  return new Knn({ ...parts, kept }, classCount);
};

export default restore;
