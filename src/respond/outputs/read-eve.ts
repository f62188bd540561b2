import { createReadStream, statSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Incident } from "../../incidents/incident.ts";
import type { EveRecord } from "../eve.ts";
import type { ReportedIncident } from "../report.ts";

/** Some 40,000 records, which take a fraction of a second to read. */
const READ_BYTES = 1 << 26;

/** Undoes `2026-01-02T03:04:05.123456+0000`. */
const microsecondsOf = (time: string): number =>
  1000 * Date.parse(`${time.slice(0, 19)}Z`) + Number(time.slice(20, 26));

function incidentOn(line: string): ReportedIncident | undefined {
  try {
    const { timestamp, flow, alert }: EveRecord = JSON.parse(line);
    const { incident_id: ids, kind, target, sources, state } = alert.metadata;
    return {
      id: ids[0],
      kind: kind[0],
      target: target[0],
      source: sources[0],
      state: state[0] as Incident["state"],
      start: microsecondsOf(flow.start),
      end: microsecondsOf(timestamp),
    };
  } catch {
    // Another program's record, or half of one.
    return undefined;
  }
}

/** Weir's reports in the last part of an EVE log, oldest first. A pipe or a terminal has none. */
export async function reportedInEve(path: string): Promise<ReportedIncident[]> {
  const stats = statSync(path);
  if (!stats.isFile()) return [];
  const reported: ReportedIncident[] = [];
  for await (const line of createInterface(createReadStream(path, { start: Math.max(0, stats.size - READ_BYTES) }))) {
    const incident = line.includes('"incident_id"') && incidentOn(line);
    if (incident) reported.push(incident);
  }
  return reported;
}
