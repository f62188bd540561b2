import { SECOND } from "../core/time.ts";
import { LONGEST_WINDOW } from "../traffic/windows/window-lengths.ts";
import type { Finding } from "./finding.ts";
import type { Incident, Shape } from "./incident.ts";
import { OpenIncident } from "./open-incident.ts";
import { gatherCrowds, sameAttack } from "./same-attack.ts";
import type * as schema from "./schema.ts";

/** How long after its last evidence an incident closes, unless its findings say otherwise. */
export const QUIET = 2 * LONGEST_WINDOW;
const MAX_OPEN = 1000;
const UPDATE_INTERVAL = 5 * SECOND;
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

  get hasPending(): boolean {
    return this.pending.length > 0;
  }

  advanceTo(now: number): void {
    this.assignPending();
    this.entries = this.entries.filter((entry) => {
      const over = Math.abs(now - (entry.lag ?? 0) - entry.incident.end) > (entry.incident.lead.quiet ?? QUIET);
      if (over) this.close(entry);
      else if (entry.changed) this.reportIfDue(entry, now);
      return !over;
    });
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
      this.entries.map(({ incident }) => incident.lead),
    )) {
      const entry = this.entries.findLast(({ incident }) => sameAttack(incident, finding)) ?? this.open(finding);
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
    if (reportedAt !== undefined && Math.abs(now - reportedAt) < UPDATE_INTERVAL && !incident.hasNewCulprit) return;
    this.options.onIncident(incident.report(reportedAt === undefined ? "open" : "update"));
    entry.reportedAt = now;
    entry.changed = false;
  }

  private close({ incident, reportedAt }: Entry): void {
    if (reportedAt === undefined) this.options.onIncident(incident.report("open"));
    this.options.onIncident(incident.report("closed"));
  }
}
