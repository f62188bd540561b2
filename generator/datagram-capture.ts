import { Protocol } from "weir-ids";
import { type CaptureOptions, toCapture } from "./capture-file.ts";

const EXPORTER = { host: Uint8Array.of(192, 0, 2, 1), port: 40_000 };
const COLLECTOR = { host: Uint8Array.of(192, 0, 2, 2), port: 2055 };

/** A capture of UDP datagrams, a millisecond apart, from an exporter to a collector. */
export function datagramCapture(datagrams: readonly Buffer[], options: CaptureOptions = {}): Buffer {
  const packets = datagrams.map((datagram, at) => ({
    time: at / 1000,
    from: EXPORTER,
    to: COLLECTOR,
    protocol: Protocol.udp,
    flags: 0,
    size: datagram.length,
    text: datagram.toString("latin1"),
  }));
  return toCapture(packets, { ...options, wholePayloads: true });
}
