import type { EncodedRows } from "../../table/write/row-encoder.ts";
import type { FlowRows } from "./flow-rows.ts";
import { FLOW_FIELDS, FlowRecords } from "./record.ts";

/** Flow records on their way to becoming rows, in memory that threads share. */
export interface Batch {
  readonly fields: Float64Array;
  /** One for each record, or none. */
  readonly labels: readonly string[];
  readonly flows: number;
}

/** The bytes overwrite the batch's records if they fit, since fresh pages and a copy between threads are slow. */
export function encodeBatch({ fields, labels, flows }: Batch, rows: FlowRows): EncodedRows {
  const records = new FlowRecords(fields);
  for (let flow = 0; flow < flows; flow++) rows.write(records, flow * FLOW_FIELDS, labels[flow]);
  const encoded = rows.encoder.takeAll();
  const size = encoded.bytes.length;
  const bytes = size <= fields.byteLength ? new Uint8Array(fields.buffer, 0, size) : new Uint8Array(size);
  bytes.set(encoded.bytes);
  return { ...encoded, bytes };
}
