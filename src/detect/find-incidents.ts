import { readPackets } from "../capture/read-packets.ts";
import type { RunOptions } from "../core/run-options.ts";
import { createDetector, type DetectorOptions } from "./detector.ts";
import type { Incident } from "./incident.ts";

/** The incidents in some captures, each in its final state, earliest first. */
export async function findIncidents(
  inputs: readonly string[],
  options: RunOptions & Pick<DetectorOptions, "model" | "home"> = {},
): Promise<Incident[]> {
  const incidents: Incident[] = [];
  const onIncident = (incident: Incident): unknown => incident.state === "closed" && incidents.push(incident);
  const detector = await createDetector({ ...options, onIncident });
  await readPackets(inputs, (packet) => detector.addPacket(packet), options);
  detector.finish();
  return incidents.sort((a, b) => a.start - b.start);
}
