import { loadCodec } from "../../table/write/codecs.ts";
import type { RowEncoder } from "../../table/write/row-encoder.ts";
import { type Batch, type BatchFormat, type EncodedBatch, encodeBatch } from "./encode-batch.ts";
import { flowColumns } from "./flow-rows.ts";

/** Kept between jobs so that their buffers are too. */
const encoders = new Map<string, RowEncoder>();

export async function encodeBatches(job: BatchFormat & { batches: readonly Batch[] }): Promise<EncodedBatch[]> {
  const key = `${job.profile} ${job.format}`;
  const encoder = encoders.get(key) ?? (await loadCodec(job.format)).encoder(flowColumns(job.profile));
  encoders.set(key, encoder);
  return job.batches.map((batch) => encodeBatch(batch, job, encoder));
}
