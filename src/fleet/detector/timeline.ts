import * as v from "valibot";
import { Name, Time } from "../../incidents/fields.ts";
import type { Finding } from "../../incidents/finding.ts";
import { restoreFinding } from "../../incidents/finding.ts";
import type { Incident, Shape } from "../../incidents/incident.ts";
import { StoredTrackerEntry } from "../../incidents/schema.ts";
import { IncidentTracker, QUIET } from "../../incidents/tracker.ts";
import { TICK } from "../../traffic/windows/window-lengths.ts";
import { type FindingReport, MOST_SENSORS_NAMED } from "../wire/reports.ts";

export const StoredTimeline = v.object({
  now: Time,
  entries: v.array(StoredTrackerEntry),
  seenBy: v.array(v.tuple([Name, v.array(Name)])),
});
type StoredTimeline = Shape<typeof StoredTimeline>;

/** The open incidents of one channel, and its clock. */
export class Timeline {
  readonly tracker: IncidentTracker;
  private now = 0;
  private seenBy = new Map<string, readonly string[]>();
  /** By a finding's sources, which stay the same object when the tracker restates it. */
  private readonly reports = new WeakMap<Finding["sources"], FindingReport>();

  constructor(onIncident: (incident: Incident, seenBy: readonly string[]) => void) {
    this.tracker = new IncidentTracker({
      onAssigned: ({ sources }, id) => {
        const sensors = new Set([...(this.seenBy.get(id) ?? []), ...(this.reports.get(sources)?.seenBy ?? [])]);
        this.seenBy.set(id, [...sensors].sort().slice(0, MOST_SENSORS_NAMED));
      },
      onIncident: (incident) => {
        onIncident(incident, this.seenBy.get(incident.id) ?? []);
        if (incident.state === "closed") this.seenBy.delete(incident.id);
      },
    });
  }

  /** Call before adding the ticks that came with `lowWatermark`. It closes everything, as on one machine. */
  resetIfClockWentBack(lowWatermark: number): void {
    if (lowWatermark === 0 || lowWatermark >= this.now - QUIET) return;
    this.tracker.finish();
    this.now = 0;
  }

  /** Findings that are out of step with the channel count as found now, so that a wrong clock splits no incident. */
  add(time: number, reports: readonly FindingReport[], lowWatermark: number): void {
    const inStep = time > this.now && (time <= lowWatermark || this.now === 0);
    if (inStep) {
      this.advanceTo(time - TICK);
      this.now = time;
    }
    for (const report of reports) {
      this.reports.set(report.finding.sources, report);
      this.tracker.add({ ...restoreFinding(report.finding), lag: this.now - time });
    }
    this.tracker.advanceTo(this.now);
  }

  /** Tick by tick, so that when an incident updates does not depend on how the low watermark happened to move. */
  advanceTo(time: number): void {
    const allClosed = this.now + QUIET + 2 * TICK;
    while (this.now < time) {
      this.now = this.now < allClosed ? Math.min(time, this.now + TICK) : time;
      this.tracker.advanceTo(this.now);
    }
  }

  store(): StoredTimeline {
    return { now: this.now, entries: this.tracker.store(), seenBy: [...this.seenBy] };
  }

  restore({ now, entries, seenBy }: StoredTimeline): void {
    [this.now, this.seenBy] = [now, new Map(seenBy)];
    this.tracker.restore(entries);
  }
}
