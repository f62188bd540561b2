import type { FlowRecord, RecordFormat, RecordSide } from "../../input/records/flow-record.ts";
import type { RecordSinkOptions } from "../../input/records/record-sink.ts";
import { addressesAt, EndReason, Flow, FlowRecords, Side, Stat } from "../meter/record.ts";
import { HeldRecord } from "./record-table.ts";
import { RecordTimeline } from "./record-timeline.ts";

const { NaN: MISSING } = Number;

/** Of a series, a record gives at most the count and the sum. */
function writeSeries(fields: Float64Array, stat: number, count: number, sum: number): void {
  fields[stat + Stat.count] = count;
  fields[stat + Stat.sum] = sum;
}

function writeSide(fields: Float64Array, side: number, sent: RecordSide, { sampling, estimated }: FlowRecord): void {
  const packets = estimated ? MISSING : Math.round(sent.packets * sampling);
  writeSeries(fields, side + Side.lengths, packets, Math.round(sent.payloadBytes * sampling));
  fields[side + Side.ipBytes] = Math.round(sent.bytes * sampling);
}

/** Writes a record as the flow meter would a flow, with NaN for all that it does not tell. */
export function writeFlow({ fields, words }: FlowRecords, record: HeldRecord): void {
  const duration = record.end - record.start;
  fields.fill(MISSING);
  fields[Flow.state] = 0;
  fields[Flow.start] = record.start;
  fields[Flow.last] = record.end;
  fields[Flow.earlierTime] = record.start - record.began;
  fields[Flow.endReason] = EndReason.logged;
  fields[Flow.sourcePort] = record.sourcePort;
  fields[Flow.destinationPort] = record.destinationPort;
  fields[Flow.protocol] = record.protocol;
  if (record.icmpType >= 0) fields[Flow.icmpType] = record.icmpType;
  words.set(record.addresses, addressesAt(0));
  writeSide(fields, Flow.forward, record.forward, record);
  writeSide(fields, Flow.backward, record.backward, record);
  const packets = fields[Flow.forward + Side.lengths + Stat.count] + fields[Flow.backward + Side.lengths + Stat.count];
  writeSeries(fields, Flow.gaps, packets - 1, duration);
}

/** A flow with every value that records of `format` can give, and no other. */
export function fullestFlow(format: RecordFormat): Float64Array {
  const record = Object.assign(new HeldRecord(), { start: 0, began: 0, end: 1 });
  const payloadBytes = format === "Zeek" || format === "sFlow" ? 1 : MISSING;
  for (const side of [record.forward, record.backward]) side.set(2, 100, 0, payloadBytes);
  const flow = FlowRecords.ofSize(1);
  writeFlow(flow, record);
  return flow.fields;
}

/** Gives each record, joined with its other direction, as one flow at the start of `flows`, in the order of their starts. */
export function recordFlows(onFlow: (flows: FlowRecords) => void, options?: RecordSinkOptions): RecordTimeline {
  const flow = FlowRecords.ofSize(1);
  const take = (record: HeldRecord): number => {
    writeFlow(flow, record);
    onFlow(flow);
    return Number.NaN;
  };
  return new RecordTimeline({ take, reach() {}, keepsEvery: true }, options);
}
