import { rowHashes } from "../table/repeats.ts";
import type { Model, SeenRows } from "./model.ts";
import type { Features } from "./predictor.ts";

/** At four bytes each. With this many, one unseen row in 30,000 matches by chance. */
const MAX_HASHES = 2 ** 17;
const ALL = 2 ** 32 - 1;

function sortedFingerprints({ columns, rows }: Features): Uint32Array {
  return new Uint32Array(rowHashes(columns, rows).buffer).sort();
}

/** Keeps the lowest fingerprints, which are a fair sample of the distinct rows when there are too many for all. */
export function rememberRows(features: Features): SeenRows {
  const sorted = sortedFingerprints(features);
  let count = 0;
  for (let at = 0; at < sorted.length && count <= MAX_HASHES; at++) {
    if (count === 0 || sorted[at] !== sorted[count - 1]) sorted[count++] = sorted[at];
  }
  const hashes = sorted.slice(0, Math.min(count, MAX_HASHES));
  return { hashes, ceiling: count > MAX_HASHES ? hashes[MAX_HASHES - 1] : ALL };
}

/** How many of these rows were in training, judged from a sample unless `exact`. Undefined if the model cannot tell. */
export function countSeenRows(
  { seenRows }: Pick<Model, "seenRows">,
  features: Features,
): { rows: number; exact: boolean } | undefined {
  if (!seenRows) return undefined;
  const { hashes, ceiling } = seenRows;
  const sorted = sortedFingerprints(features);
  let [judged, seen, at] = [0, 0, 0];
  for (; judged < sorted.length && sorted[judged] <= ceiling; judged++) {
    while (hashes[at] < sorted[judged]) at++;
    if (hashes[at] === sorted[judged]) seen++;
  }
  return judged === 0 ? undefined : { rows: Math.round((seen / judged) * features.rows), exact: ceiling === ALL };
}
