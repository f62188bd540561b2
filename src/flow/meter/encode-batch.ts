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

/** Flow records on their way to becoming text, in memory that threads share. */
export interface Batch extends BatchFormat {
  readonly fields: Float64Array;
  readonly flows: number;
}

export interface EncodedBatch {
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
  return { bytes: new Uint8Array(encoder.take()), labelCounts: labeller?.counts ?? [] };
}
