import { CaptureParser, createDetector, type Incident, type Model, type Packet } from "weir-ids";

export function forEachPacket(capture: Uint8Array, onPacket: (packet: Packet) => void): void {
  const parser = new CaptureParser(onPacket);
  parser.push(capture);
  parser.end();
}

/** The incidents, each in its final state, among the packets that `feed` passes on. */
export async function incidentsFrom(
  feed: (addPacket: (packet: Packet) => void) => void,
  model?: Model,
): Promise<Incident[]> {
  const reports: Incident[] = [];
  const detector = await createDetector({ model, onIncident: (incident) => reports.push(incident) });
  feed((packet) => detector.addPacket(packet));
  detector.finish();
  return reports.filter(({ state }) => state === "closed");
}

export function incidentsIn(capture: Uint8Array, model?: Model): Promise<Incident[]> {
  return incidentsFrom((addPacket) => forEachPacket(capture, addPacket), model);
}
