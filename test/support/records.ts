import { toCapture } from "../../generator/capture-file.ts";
import { chooseExporter } from "../../generator/exporter.ts";
import { recordsOf } from "../../recipes/detector/incidents.ts";
import { formatAddress, parseAddress } from "../../src/core/address.ts";
import { ExportDecoder } from "../../src/input/exports/export-decoder.ts";
import { LogParser } from "../../src/input/logs/log-parser.ts";
import { FlowRecord } from "../../src/input/records/flow-record.ts";
import { RecordOutlet } from "../../src/input/records/record-outlet.ts";

/** 2026-01-01T00:00:00Z, in seconds. */
export const T0 = 1_767_225_600;

/** A record as plain values, with times in seconds after `T0`. */
export function plain(record) {
  const side = ({ packets, bytes, tcpFlags }) => [packets, bytes, tcpFlags];
  return {
    from: `${formatAddress(record.addresses, 0)} ${record.sourcePort}`,
    to: `${formatAddress(record.addresses, 4)} ${record.destinationPort}`,
    protocol: record.protocol,
    times: [record.start, record.end].map((time) => (time - T0 * 1e6) / 1e6),
    sent: side(record.forward),
    returned: side(record.backward),
    sampling: record.sampling,
    icmpType: record.icmpType,
  };
}

export function readLog(text, chunkBytes = 1 << 20) {
  const [records, notices, bytes] = [[], [], Buffer.from(text)];
  const outlet = new RecordOutlet((record) => records.push(plain(record)));
  const parser = new LogParser("the.log", outlet, { onNotice: (notice) => notices.push(notice) });
  for (let at = 0; at < bytes.length; at += chunkBytes) parser.push(bytes.subarray(at, at + chunkBytes));
  parser.end();
  return { records, notices, counts: outlet.counts };
}

export function collector(options = {}) {
  const records = [];
  const outlet = new RecordOutlet((record) => records.push(plain(record)));
  const decoder = new ExportDecoder(outlet, options);
  const send = (bytes, exporter = "192.0.2.1") => {
    const payload = { bytes, payloadOffset: 0, payloadCaptured: bytes.length };
    decoder.read({ time: T0 * 1e6, addresses: parseAddress(exporter), sourcePort: 9, ...payload });
  };
  return { records, counts: outlet.counts, send };
}

/** A one-way TCP record from "ADDRESS PORT" to "ADDRESS PORT", with times in seconds after `T0`. */
export function oneWay(from, to, start, { end = start, packets = 1, flags = 2, ...rest } = {}) {
  const record = Object.assign(new FlowRecord(), { protocol: 6, oneWay: true, ...rest });
  const [[source, sourcePort], [destination, destinationPort]] = [from.split(" "), to.split(" ")];
  record.addresses.set([...parseAddress(source), ...parseAddress(destination)]);
  [record.sourcePort, record.destinationPort] = [Number(sourcePort), Number(destinationPort)];
  [record.start, record.end] = [start, end].map((time) => Math.round((T0 + time) * 1e6));
  record.forward.set(packets, 60 * packets, flags);
  record.backward.setSilent();
  return record;
}

/** Generated packets as the records of an exporter that knows their flags. */
export function exported(packets, style, start = T0, habits = {}) {
  const exporter = { ...chooseExporter(style, 1), knowsFlags: true, resolution: 1000, ...habits };
  return recordsOf(toCapture(packets, { start }), exporter);
}

/** Big-endian numbers of `size` bytes each. */
export function uint(size, ...values) {
  const parts = values.map((value) =>
    BigInt(value)
      .toString(16)
      .padStart(2 * size, "0"),
  );
  return Buffer.from(parts.join(""), "hex");
}
