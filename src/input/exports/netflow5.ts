import { SECOND } from "../../core/time.ts";
import { DESTINATION, SOURCE } from "../packets/packet.ts";
import { type FlowRecord, originOf, UNKNOWN } from "../records/flow-record.ts";
import type { RecordOutlet } from "../records/record-outlet.ts";

const HEADER_BYTES = 24;
const RECORD_BYTES = 48;
/** The two bits above it name the way of sampling. */
const SAMPLING_INTERVAL = 0x3fff;

/** Some exporters fill their datagrams up with zeros. */
export function isPadding(view: DataView, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (view.getUint8(at) !== 0) return false;
  return true;
}

/** The datagram was captured up to `end`, and `length` is its size on the wire. */
export function isNetflow5(view: DataView, at: number, end: number, length: number): boolean {
  const used = HEADER_BYTES + RECORD_BYTES * view.getUint16(at + 2);
  if (used === HEADER_BYTES || used > length) return false;
  return used === length || (at + used < end && view.getUint32(at + 8) !== 0 && isPadding(view, at + used, end));
}

/** Times a record from readings of the exporter's millisecond uptime, which wraps every 49 days. */
export function setUptimes(record: FlowRecord, first: number, last: number, uptime: number, exported: number): void {
  record.end = exported - ((uptime - last) | 0) * 1000;
  record.start = record.end - Math.max(0, (last - first) | 0) * 1000;
}

/** Reads the records between `start` and `end`. `sampling` applies unless the datagram gives a rate. */
export function readNetflow5(
  view: DataView,
  start: number,
  end: number,
  outlet: RecordOutlet,
  sampling: number,
  exporter: string,
): void {
  if (start + HEADER_BYTES > end) return void outlet.reject();
  const { record } = outlet;
  const uptime = view.getUint32(start + 4);
  const exported = view.getUint32(start + 8) * SECOND + Math.floor(view.getUint32(start + 12) / 1000);
  const last = start + HEADER_BYTES + RECORD_BYTES * view.getUint16(start + 2);
  const interval = view.getUint16(start + 22) & SAMPLING_INTERVAL;
  outlet.begin("NetFlow v5");
  record.oneWay = true;
  // Each line card is an engine of its own.
  record.origin = originOf(exporter) ^ view.getUint16(start + 20);
  record.sampling = interval > 1 ? interval : sampling;
  record.backward.setSilent();
  for (let at = start + HEADER_BYTES; at < last; at += RECORD_BYTES) {
    if (at + RECORD_BYTES > end) return void outlet.reject();
    record.setIpv4(SOURCE, view.getInt32(at));
    record.setIpv4(DESTINATION, view.getInt32(at + 4));
    setUptimes(record, view.getInt32(at + 24), view.getInt32(at + 28), uptime, exported);
    record.sourcePort = view.getUint16(at + 32);
    record.destinationPort = view.getUint16(at + 34);
    record.icmpType = record.destinationPort >> 8;
    record.protocol = view.getUint8(at + 38);
    // Exporters that do not track flags send 0.
    record.forward.set(view.getUint32(at + 16), view.getUint32(at + 20), view.getUint8(at + 37) || UNKNOWN);
    outlet.emit();
  }
}
