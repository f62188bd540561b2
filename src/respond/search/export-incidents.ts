import { formatMicroseconds } from "../../core/time.ts";
import { protocolName } from "../../input/packets/packet.ts";
import { csvCell } from "../../table/write/text-formats.ts";
import { toEveLine } from "../eve.ts";
import type { Store } from "../store/store.ts";
import { oneOf, parseCriterion } from "./criteria.ts";
import { type FoundIncident, searchIncidents } from "./find-incidents.ts";
import type { IncidentSearch } from "./query.ts";

type Cell = string | number | undefined;

const timeCell = (time: number): string => `${formatMicroseconds(time)}Z`;
const whole = (amount?: number): Cell => (Number.isFinite(amount) ? Math.round(amount as number) : undefined);

const COLUMNS: Record<string, (found: FoundIncident) => Cell> = {
  id: ({ incident }) => incident.id,
  start: ({ incident }) => timeCell(incident.start),
  end: ({ incident }) => timeCell(incident.end),
  state: ({ state }) => state,
  mark: ({ mark }) => mark,
  kind: ({ incident }) => incident.kind,
  source: ({ incident }) => incident.sources[0].address,
  source_count: ({ incident }) => whole(incident.sourceCount),
  target: ({ incident }) => incident.target,
  target_port: ({ incident }) => incident.targetPort,
  protocol: ({ incident }) => protocolName(incident.protocol),
  service: ({ incident }) => incident.service,
  names: ({ incident }) => incident.names?.join(" "),
  packets: ({ incident }) => whole(incident.packets),
  bytes: ({ incident }) => whole(incident.bytes),
  conversations: ({ incident }) => whole(incident.conversations),
  events: ({ incident }) => whole(incident.events),
  score: ({ incident }) => incident.score.toFixed(3),
  action: ({ enforced }) => (enforced ? "blocked" : "allowed"),
  block: ({ block }) => block.join(" "),
  sources: ({ incident }) => incident.sources.map(({ address }) => address).join(" "),
  reasons: ({ incident }) => incident.reasons.join("; "),
  seen_by: ({ seenBy }) => seenBy?.join("; "),
};

const csvLine = (cells: readonly Cell[]): string => `${cells.map((cell) => csvCell(`${cell ?? ""}`)).join(",")}\n`;

function* asCsv(incidents: Iterable<FoundIncident>): Iterable<string> {
  yield csvLine(Object.keys(COLUMNS));
  for (const found of incidents) yield csvLine(Object.values(COLUMNS).map((cell) => cell(found)));
}

function* asEve(incidents: Iterable<FoundIncident>): Iterable<string> {
  for (const found of incidents) yield `${toEveLine(found)}\n`;
}

/** Detectors judge different features, so the columns are known only when every row is. */
function* asFeatures(incidents: Iterable<FoundIncident>): Iterable<string> {
  const rows = [];
  for (const {
    incident: { id, kind, evidence },
    mark,
  } of incidents) {
    const label = mark && (mark === "attack" ? kind : "benign");
    if (evidence) rows.push({ id, label, ...evidence });
  }
  const names = new Set<string>();
  for (const { features } of rows) for (const name of Object.keys(features)) names.add(name);
  yield csvLine(["id", "profile", ...names, "label"]);
  for (const { id, profile, features, label } of rows) {
    yield csvLine([id, profile, ...[...names].map((name) => features[name]), label]);
  }
}

const WRITERS = { csv: asCsv, eve: asEve, features: asFeatures };
export type ExportFormat = keyof typeof WRITERS;
export const EXPORT_FORMATS = Object.keys(WRITERS) as ExportFormat[];

/** The lines of a file of a search's results. `features` is CSV of the rows that the models judged, labelled by mark. */
export function exportIncidents(store: Store, search: IncidentSearch, format: ExportFormat): Iterable<string> {
  const write = WRITERS[parseCriterion("format", format, oneOf(EXPORT_FORMATS))];
  return write(searchIncidents(store, search).incidents);
}
