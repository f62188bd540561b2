import type { RowEncoder } from "../../table/write/row-encoder.ts";
import { csvEncoder, jsonLinesEncoder } from "../../table/write/text-formats.ts";
import { FlowRows, flowColumns } from "./flow-rows.ts";
import { Labeller, type LabelRule } from "./label-rules.ts";
import { type FlowProfileName, flowProfile } from "./profiles.ts";
import { FLOW_FIELDS, FlowRecords } from "./record.ts";

export interface BatchFormat {
  readonly profile: FlowProfileName;
  readonly format: "csv" | "jsonl";
  readonly rules?: readonly LabelRule[];
}

/** Flow records on their way to becoming text, in memory that threads share. Encoding overwrites them. */
export interface Batch extends BatchFormat {
  readonly fields: Float64Array;
  readonly flows: number;
}

export interface EncodedBatch {
  /** In the batch's own memory if they fit, since fresh pages and a copy between threads cost more than the writing. */
  readonly bytes: Uint8Array;
  /** As in `Labeller.counts`. */
  readonly labelCounts: readonly number[];
}

/** Kept between batches so that their buffers are too. */
const encoders = new Map<string, RowEncoder>();

export function encodeBatch({ profile, format, rules, fields, flows }: Batch): EncodedBatch {
  const key = `${profile} ${format}`;
  const encoder = encoders.get(key) ?? (format === "csv" ? csvEncoder : jsonLinesEncoder)(flowColumns(profile));
  encoders.set(key, encoder);
  const labeller = rules && new Labeller(rules);
  const rows = new FlowRows(flowProfile(profile), encoder, labeller?.labelOf);
  const records = new FlowRecords(fields);
  for (let flow = 0; flow < flows; flow++) rows.write(records, flow * FLOW_FIELDS);
  const text = encoder.take();
  const bytes =
    text.length <= fields.byteLength ? Buffer.from(fields.buffer, 0, text.length) : Buffer.alloc(text.length);
  bytes.set(text);
  return { bytes, labelCounts: labeller?.counts ?? [] };
}
