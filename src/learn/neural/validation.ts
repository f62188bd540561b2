import { mix32 } from "../../core/random.ts";
import { countCodes, rowsWhere } from "../../table/arrays.ts";
import { rowHashes } from "../../table/repeats.ts";
import type { TrainingSet } from "../learner.ts";

const BUCKETS = 4096;
/** With fewer rows, the validation loss is too noisy to choose an epoch by. */
const LEAST_ROWS = 30;

/**
 * Sets aside up to `share` of each class. Rows go by the hash of their features, a bucket at a time, so that equal
 * rows, such as oversampled copies, stay on one side. Rows that weigh nothing are on neither.
 */
export function cutValidation(
  { features, labels, classCount, weights }: TrainingSet,
  share: number,
  seed: number,
): { training: Int32Array; validation: Int32Array } {
  const counts = (row: number): boolean => !weights || weights[row] > 0;
  if (share > 0) {
    const buckets = rowHashes(features.columns, features.rows).map(
      (hash, row) => labels[row] * BUCKETS + (mix32(hash ^ seed) & (BUCKETS - 1)),
    );
    const room = countCodes(labels, classCount).map((size) => size * share);
    const chosen = countCodes(buckets, classCount * BUCKETS).map((size, bucket) => {
      const label = Math.floor(bucket / BUCKETS);
      if (size > room[label]) return 0;
      room[label] -= size;
      return 1;
    });
    const side = (held: number) => rowsWhere(features.rows, (row) => chosen[buckets[row]] === held && counts(row));
    const [training, validation] = [side(0), side(1)];
    if (validation.length >= LEAST_ROWS && training.length > 0) return { training, validation };
  }
  return { training: rowsWhere(features.rows, counts), validation: new Int32Array(0) };
}
