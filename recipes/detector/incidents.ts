import {
  CaptureParser,
  createDetector,
  type Detector,
  type FlowRecord,
  type Incident,
  type Model,
  type Packet,
} from "weir-ids";
import { type Exporter, FlowCache } from "../../generator/exporter.ts";

export function forEachPacket(capture: Uint8Array, onPacket: (packet: Packet) => void): void {
  const parser = new CaptureParser(onPacket);
  parser.push(capture);
  parser.end();
}

export function recordsOf(capture: Uint8Array, exporter: Exporter): FlowRecord[] {
  const cache = new FlowCache(exporter);
  forEachPacket(capture, (packet) => cache.addPacket(packet));
  return cache.records();
}

/** The incidents, each in its final state, in what `feed` gives a detector. */
export async function incidentsFrom(feed: (detector: Detector) => unknown, model?: Model): Promise<Incident[]> {
  const reports: Incident[] = [];
  const detector = await createDetector({ model, onIncident: (incident) => reports.push(incident) });
  await feed(detector);
  detector.finish();
  return reports.filter(({ state }) => state === "closed");
}

/** From the packets, or from the records that `exporter` would make of them. */
export function incidentsIn(capture: Uint8Array, model?: Model, exporter?: Exporter): Promise<Incident[]> {
  return incidentsFrom((detector) => {
    if (!exporter) return forEachPacket(capture, (packet) => detector.addPacket(packet));
    const sink = detector.openRecords();
    for (const record of recordsOf(capture, exporter)) sink.addRecord(record);
    Array.from(sink.finishing());
  }, model);
}
