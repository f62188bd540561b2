import {
  CaptureParser,
  chooseTrafficInput,
  createDetector,
  type Detector,
  type DetectorOptions,
  type FlowRecord,
  HOST_WINDOWS_PROFILE,
  type Incident,
  loadBundledDetector,
  type Model,
  type Packet,
} from "weir-ids";
import { type Exporter, FlowCache } from "../../generator/exporter.ts";

/** Gives a detector its traffic. Tables of the default size are slow to make by the thousand, so it may ask for less. */
export type Feed = ((detector: Detector) => unknown) & { memory?: number };

export const LEAST_MEMORY_MB = 16;
/** Leaves room for a conversation in each packet. */
const CAPTURE_BYTES_PER_MB = 16_000;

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

/** The packets, or the records that `exporter` would make of them. */
export function captureFeed(capture: Uint8Array, exporter?: Exporter): Feed {
  const feed: Feed = (detector) => {
    if (!exporter) return forEachPacket(capture, (packet) => detector.addPacket(packet));
    const sink = detector.openRecords();
    for (const record of recordsOf(capture, exporter)) sink.addRecord(record);
    Array.from(sink.finishing());
  };
  feed.memory = Math.min(512, Math.max(LEAST_MEMORY_MB, capture.length / CAPTURE_BYTES_PER_MB));
  return feed;
}

export function fileFeed(paths: readonly string[]): Feed {
  return (detector) => chooseTrafficInput(paths, {}).feed(detector, {});
}

const bundled = await loadBundledDetector();

/** `models` take the place of the bundled ones of their profiles. */
export async function runDetector(feed: Feed, options: Partial<DetectorOptions>): Promise<Detector> {
  const model = options.models?.find(({ profile }) => profile === HOST_WINDOWS_PROFILE) ?? bundled;
  const detector = await createDetector({ memory: feed.memory, model, onIncident() {}, ...options });
  await feed(detector);
  detector.finish();
  return detector;
}

/** The incidents, each in its final state. */
export async function incidentsFrom(feed: Feed, models?: readonly Model[]): Promise<Incident[]> {
  const closed: Incident[] = [];
  await runDetector(feed, { models, onIncident: (incident) => incident.state === "closed" && closed.push(incident) });
  return closed;
}

export function incidentsIn(capture: Uint8Array, models?: readonly Model[], exporter?: Exporter): Promise<Incident[]> {
  return incidentsFrom(captureFeed(capture, exporter), models);
}
