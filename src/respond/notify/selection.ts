import { BoundedMap } from "../../core/bounded-map.ts";
import { isPresent } from "../../input/live/present.ts";
import { severityOf } from "../eve.ts";
import { type IncidentReport, MOST_OPEN_INCIDENTS } from "../report.ts";
import { type NotifyFilter, parseSeverity } from "./settings.ts";

/** Gives the key under which a report waits to be sent, or nothing if it is not to be. */
export type Selection = (report: IncidentReport) => string | undefined;

function passes({ kinds = [], severity }: NotifyFilter, { incident }: IncidentReport): boolean {
  return (kinds.length === 0 || kinds.includes(incident.kind)) && severityOf(incident) <= parseSeverity(severity);
}

/** For programs. Once an incident has passed the filter it is followed to its end, even if its kind changes. */
export function everyRecord(filter: NotifyFilter): Selection {
  const followed = new BoundedMap<string, true>(MOST_OPEN_INCIDENTS);
  return (report) => {
    const { id, state } = report.incident;
    if (!followed.delete(id) && !passes(filter, report)) return undefined;
    if (state !== "closed") followed.set(id, true);
    // A newer update replaces one that is still waiting, unless that is the one to tell of some source.
    return `${id} ${state} ${report.news ?? ""}`;
  };
}

/** For people: an attack that is happening is told at once, and one of the past when all of it is known. */
export function oncePerIncident(filter: NotifyFilter): Selection {
  // One that opened before a restart was told then.
  const untold = new BoundedMap<string, true>(MOST_OPEN_INCIDENTS);
  return (report) => {
    const { id, state, end } = report.incident;
    if (state === "open") untold.set(id, true);
    const due = untold.has(id) && (state === "closed" || isPresent(end)) && passes(filter, report);
    if (due || state === "closed") untold.delete(id);
    return due ? id : undefined;
  };
}
