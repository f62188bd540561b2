import { loadCodec, type RowFormat } from "../../table/write/codecs.ts";
import type { EncodedRows } from "../../table/write/row-encoder.ts";
import { type Batch, encodeBatch } from "./encode-batch.ts";
import { FlowRows, flowColumns } from "./flow-rows.ts";
import { type FlowProfileName, flowProfile } from "./profiles.ts";

export interface Round {
  readonly profile: FlowProfileName;
  readonly format: RowFormat;
  readonly batches: readonly Batch[];
}

/** Kept between rounds so that their buffers are too. */
const writers = new Map<string, FlowRows>();

export async function encodeBatches({ profile, format, batches }: Round): Promise<EncodedRows[]> {
  const key = `${profile} ${format}`;
  const codec = await loadCodec(format);
  const rows = writers.get(key) ?? new FlowRows(flowProfile(profile), codec.encoder(flowColumns(profile)));
  writers.set(key, rows);
  return batches.map((batch) => encodeBatch(batch, rows));
}
