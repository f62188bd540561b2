import { loadCodec, type RowFormat } from "../../table/write/codecs.ts";
import type { EncodedRows } from "../../table/write/row-encoder.ts";
import { type FlowProfileName, flowProfile } from "../../traffic/meter/profiles.ts";
import { FLOW_FIELDS, FlowRecords } from "../../traffic/meter/record.ts";
import { FlowRows, flowColumns } from "./flow-rows.ts";

/** Flow records on their way to becoming rows, in memory that threads share. */
export interface Batch {
  readonly fields: Float64Array;
  /** One for each record, or none. */
  readonly labels: readonly string[];
  readonly flows: number;
}

export interface Round {
  readonly profile: FlowProfileName;
  readonly format: RowFormat;
  readonly batches: readonly Batch[];
}

/** Kept between rounds so that their buffers are too. */
const writers = new Map<string, FlowRows>();

/** The bytes overwrite the batch's records if they fit, since fresh pages and a copy between threads are slow. */
function encodeBatch({ fields, labels, flows }: Batch, rows: FlowRows): EncodedRows {
  const records = new FlowRecords(fields);
  for (let flow = 0; flow < flows; flow++) rows.write(records, flow * FLOW_FIELDS, labels[flow]);
  const encoded = rows.encoder.takeAll();
  const size = encoded.bytes.length;
  const bytes = size <= fields.byteLength ? new Uint8Array(fields.buffer, 0, size) : new Uint8Array(size);
  bytes.set(encoded.bytes);
  return { ...encoded, bytes };
}

export async function encodeRound({ profile, format, batches }: Round): Promise<EncodedRows[]> {
  const key = `${profile} ${format}`;
  const codec = await loadCodec(format);
  const rows = writers.get(key) ?? new FlowRows(flowProfile(profile), codec.encoder(flowColumns(profile)));
  writers.set(key, rows);
  return batches.map((batch) => encodeBatch(batch, rows));
}
