import type { RowFormat } from "../../table/write/codecs.ts";
import type { EncodedRows, RowEncoder } from "../../table/write/row-encoder.ts";
import { FlowRows } from "./flow-rows.ts";
import { Labeller, type LabelRule } from "./label-rules.ts";
import { type FlowProfileName, flowProfile } from "./profiles.ts";
import { FLOW_FIELDS, FlowRecords } from "./record.ts";

export interface BatchFormat {
  readonly profile: FlowProfileName;
  readonly format: RowFormat;
  readonly rules?: readonly LabelRule[];
}

/** Flow records on their way to becoming rows, in memory that threads share. Encoding overwrites them. */
export interface Batch {
  readonly fields: Float64Array;
  readonly flows: number;
}

/** The bytes are in the batch's own memory if they fit, since fresh pages and a copy between threads are slow. */
export interface EncodedBatch extends EncodedRows {
  /** As in `Labeller.counts`. */
  readonly labelCounts: readonly number[];
}

export function encodeBatch(
  { fields, flows }: Batch,
  { profile, rules }: BatchFormat,
  encoder: RowEncoder,
): EncodedBatch {
  const labeller = rules && new Labeller(rules);
  const rows = new FlowRows(flowProfile(profile), encoder, labeller?.labelOf);
  const records = new FlowRecords(fields);
  for (let flow = 0; flow < flows; flow++) rows.write(records, flow * FLOW_FIELDS);
  const encoded = encoder.takeAll();
  const size = encoded.bytes.length;
  const bytes = size <= fields.byteLength ? new Uint8Array(fields.buffer, 0, size) : new Uint8Array(size);
  bytes.set(encoded.bytes);
  return { ...encoded, bytes, labelCounts: labeller?.counts ?? [] };
}
