import { LONGEST_WINDOW, MICROSECONDS } from "../flow/windows/window-lengths.ts";
import type { Finding } from "./finding.ts";
import type { Incident } from "./incident.ts";
import { familyOf } from "./kinds.ts";
import { OpenIncident } from "./open-incident.ts";

const MAX_OPEN = 1000;
const UPDATE_INTERVAL = 5 * MICROSECONDS;
/** A scan that starts this long after the last one ended is another scan. */
const PAUSE_BETWEEN_SCANS = 30 * MICROSECONDS;
/** A source that scans more hosts than this at once is sweeping. */
const MOST_SEPARATE_SCANS = 8;

export interface TrackerOptions {
  /** Names the model in each incident. */
  model: string;
  onIncident: (incident: Incident) => void;
  /** Each source's share of the ordinary traffic that the finding's target had before it. */
  ordinaryShares?: (finding: Finding) => ReadonlyMap<string, number>;
  /** How long after its last evidence an incident closes. It must exceed the wait for the next finding. */
  quiet?: number;
}

interface Entry {
  readonly incident: OpenIncident;
  reportedAt?: number;
  changed: boolean;
}

function hasMainSource({ sources, packets }: Finding): boolean {
  return sources[0].packets >= packets / 2;
}

function sameSource(incident: OpenIncident, finding: Finding): boolean {
  return (hasMainSource(finding) || finding.sources[0].takesPart) && incident.hasCulprit(finding.sources[0].address);
}

function sameAttack(incident: OpenIncident, finding: Finding): boolean {
  const { lead } = incident;
  const family = familyOf(finding.kind);
  if (family === "probe" && finding.start - incident.end > PAUSE_BETWEEN_SCANS) return false;
  if (lead.kind === "host-sweep") {
    const inReach = finding.kind === "host-sweep" || incident.target.overlaps(finding.target);
    const sameVersion = `${incident.target}`.includes(":") === `${finding.target}`.includes(":");
    return family === "probe" && inReach && sameVersion && sameSource(incident, finding);
  }
  if (finding.kind === "host-sweep" || !incident.target.overlaps(finding.target)) return false;
  if (sameSource(incident, finding)) return true;
  // Each scanner and each guesser is an attack of its own, but a flood is one however many take part.
  if (family === "probe" || family === "guessing") {
    const reflected = lead.kind === "reflection" && lead.sourcePort !== undefined;
    return reflected ? lead.sourcePort === finding.sourcePort : lead.kind === finding.kind && !hasMainSource(finding);
  }
  return family ? family === familyOf(lead.kind) : lead.kind === finding.kind;
}

/** Gathers findings into incidents, which open, update at a bounded rate, and close. */
export class IncidentTracker {
  /** Incidents closed early to make room for new ones. */
  displaced = 0;
  model: string;
  private entries: Entry[] = [];

  constructor(private readonly options: TrackerOptions) {
    this.model = options.model;
  }

  /** Nothing is reported until the next `advanceTo`. */
  add(found: Finding): void {
    const finding = this.asSweep(found);
    const entry = this.entries.findLast(({ incident }) => sameAttack(incident, finding)) ?? this.open(finding);
    entry.incident.add(finding);
    entry.changed = true;
  }

  advanceTo(now: number): void {
    const quiet = this.options.quiet ?? 2 * LONGEST_WINDOW;
    this.entries = this.entries.filter((entry) => {
      const over = Math.abs(now - entry.incident.end) > quiet;
      if (over) this.close(entry);
      else if (entry.changed) this.reportIfDue(entry, now);
      return !over;
    });
  }

  finish(): void {
    for (const entry of this.entries.splice(0)) this.close(entry);
  }

  private asSweep(finding: Finding): Finding {
    if (finding.kind !== "port-scan") return finding;
    const scans = this.entries.filter(
      ({ incident }) => familyOf(incident.lead.kind) === "probe" && sameSource(incident, finding),
    );
    const sweeps = scans.length >= MOST_SEPARATE_SCANS && !scans.some(({ incident }) => sameAttack(incident, finding));
    return sweeps ? { ...finding, kind: "host-sweep" } : finding;
  }

  private open(finding: Finding): Entry {
    if (this.entries.length >= MAX_OPEN) {
      const stalest = this.entries.reduce((a, b) => (b.incident.end < a.incident.end ? b : a));
      this.entries.splice(this.entries.indexOf(stalest), 1);
      this.close(stalest);
      this.displaced++;
    }
    const entry = {
      incident: new OpenIncident(finding, this.options.ordinaryShares?.(finding) ?? new Map()),
      changed: true,
    };
    this.entries.push(entry);
    return entry;
  }

  private reportIfDue(entry: Entry, now: number): void {
    const { incident, reportedAt } = entry;
    if (reportedAt !== undefined && Math.abs(now - reportedAt) < UPDATE_INTERVAL && !incident.hasNewCulprit) return;
    this.options.onIncident(incident.report(reportedAt === undefined ? "open" : "update", this.model));
    entry.reportedAt = now;
    entry.changed = false;
  }

  private close({ incident, reportedAt }: Entry): void {
    if (reportedAt === undefined) this.options.onIncident(incident.report("open", this.model));
    this.options.onIncident(incident.report("closed", this.model));
  }
}
