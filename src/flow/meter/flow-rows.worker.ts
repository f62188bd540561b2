import { type Batch, type EncodedBatch, encodeBatch } from "./encode-batch.ts";

export function encodeBatches(batches: readonly Batch[]): EncodedBatch[] {
  return batches.map(encodeBatch);
}
