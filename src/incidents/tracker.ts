import { SECOND } from "../core/time.ts";
import { isPresent } from "../input/live/present.ts";
import { LONGEST_WINDOW } from "../traffic/windows/window-lengths.ts";
import type { Finding } from "./finding.ts";
import type { Incident, Shape } from "./incident.ts";
import { OpenIncident } from "./open-incident.ts";
import { continues, gatherCrowds, joins } from "./same-attack.ts";
import type * as schema from "./schema.ts";

/** How long after its last evidence an incident closes, unless its findings say otherwise. */
export const QUIET = 2 * LONGEST_WINDOW;
const MAX_OPEN = 1000;
/** An incident that is not happening now updates less often as it ages. */
const UPDATE_INTERVAL = { least: 5 * SECOND, most: 600 * SECOND, shareOfAge: 0.05 };
/** A crowd on a public server never stops, so each day's is an incident of its own. */
const CROWD = { life: 86_400 * SECOND, quiet: 3600 * SECOND };
/** Shared among the open incidents. */
const ROOM_FOR_SOURCES = 200_000;

export interface TrackerOptions {
  onIncident: (incident: Incident) => void;
  /** Called as a finding becomes part of an incident. */
  onAssigned?: (finding: Finding, incidentId: string) => void;
}

interface Entry {
  readonly incident: OpenIncident;
  reportedAt?: number;
  changed: boolean;
  /** That of its latest finding. */
  lag?: number;
}

export type StoredEntry = Shape<typeof schema.StoredTrackerEntry>;

/** Gathers findings into incidents, which open, update at a bounded rate, and close. */
export class IncidentTracker {
  /** Incidents closed early to make room for new ones. */
  displaced = 0;
  private entries: Entry[] = [];
  private readonly pending: Finding[] = [];

  constructor(private readonly options: TrackerOptions) {}

  /** Nothing is reported until the next `advanceTo`. */
  add(finding: Finding): void {
    this.pending.push(finding);
  }

  advanceTo(now: number): void {
    this.assignPending();
    if (this.entries.length === 0) return;
    this.entries = this.entries.filter((entry) => {
      const { start, end, quiet, concerted } = entry.incident;
      const silent = Math.abs(now - (entry.lag ?? 0) - end) > Math.max(QUIET, quiet, concerted ? CROWD.quiet : 0);
      const over = silent || (concerted && end - start > CROWD.life);
      if (over) this.close(entry);
      else if (entry.changed) this.reportIfDue(entry, now);
      return !over;
    });
  }

  /** Reports what is due without waiting for the next tick, since a fast guesser gets many tries in one. */
  flush(now: number): void {
    if (this.pending.length === 0) return;
    this.assignPending();
    for (const entry of this.entries) if (entry.changed) this.reportIfDue(entry, now);
  }

  finish(): void {
    this.assignPending();
    for (const entry of this.entries.splice(0)) this.close(entry);
  }

  /** The open incidents as plain data, from which another tracker can carry on. Call it after `advanceTo`. */
  store(): StoredEntry[] {
    return this.entries.map((entry) => ({ ...entry, incident: entry.incident.store() }));
  }

  restore(entries: readonly StoredEntry[]): void {
    this.entries = entries.map((entry) => ({ ...entry, incident: OpenIncident.restore(entry.incident) }));
  }

  private assignPending(): void {
    if (this.pending.length === 0) return;
    for (const finding of gatherCrowds(
      this.pending.splice(0),
      this.entries.map(({ incident }) => incident),
    )) {
      const entry =
        this.entries.findLast(({ incident }) => continues(incident, finding)) ??
        this.entries.findLast(({ incident }) => joins(incident, finding)) ??
        this.open(finding);
      entry.incident.add(finding, ROOM_FOR_SOURCES / this.entries.length);
      entry.changed = true;
      entry.lag = finding.lag;
      this.options.onAssigned?.(finding, entry.incident.id);
    }
  }

  private open(finding: Finding): Entry {
    if (this.entries.length >= MAX_OPEN) {
      const stalest = this.entries.reduce((a, b) => (b.incident.end < a.incident.end ? b : a));
      this.entries.splice(this.entries.indexOf(stalest), 1);
      this.close(stalest);
      this.displaced++;
    }
    const entry = {
      incident: new OpenIncident(finding),
      changed: true,
    };
    this.entries.push(entry);
    return entry;
  }

  private reportIfDue(entry: Entry, now: number): void {
    const { incident, reportedAt } = entry;
    const { least, most, shareOfAge } = UPDATE_INTERVAL;
    const waited = Math.abs(now - (reportedAt ?? Number.NEGATIVE_INFINITY));
    const due = waited >= least && (waited >= Math.min(most, shareOfAge * (now - incident.start)) || isPresent(now));
    if (!due && !incident.hasNewCulprit) return;
    this.options.onIncident(incident.report(reportedAt === undefined ? "open" : "update"));
    entry.reportedAt = now;
    entry.changed = false;
  }

  private close({ incident, reportedAt }: Entry): void {
    if (reportedAt === undefined) this.options.onIncident(incident.report("open"));
    this.options.onIncident(incident.report("closed"));
  }
}
