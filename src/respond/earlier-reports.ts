import * as v from "valibot";
import type { Counters } from "../core/counters.ts";
import { SECOND } from "../core/time.ts";
import type { Incident } from "../incidents/incident.ts";
import type { ReportedIncident } from "./report.ts";

/** Late records can fall into other windows on a second reading, which moves an incident's ends a little. */
const SLACK = SECOND;

/** A log or a store may have been damaged since it was written. */
const Intact = v.object({
  id: v.string(),
  kind: v.string(),
  target: v.string(),
  source: v.string(),
  state: v.string(),
  start: v.number(),
  end: v.number(),
});

const attackOf = ({ kind, target, source }: Pick<ReportedIncident, "kind" | "target" | "source">): string =>
  `${kind} ${target} ${source}`;

/** A followed log is read from its start at each restart. This holds back what an earlier run has reported of it. */
export class EarlierReports {
  private readonly byId = new Map<string, ReportedIncident>();
  private readonly byAttack = new Map<string, ReportedIncident[]>();
  /** The open incidents that repeat an earlier one, and whether each has since gone beyond it. */
  private readonly repeats = new Map<string, { earlier: ReportedIncident; resumed: boolean }>();
  private heldBack = 0;

  /** Of several reports of one incident, the one that reaches furthest counts. */
  constructor(reported: Iterable<ReportedIncident>) {
    for (const report of reported) {
      if (!v.is(Intact, report)) continue;
      const known = this.byId.get(report.id);
      if (!known || Math.floor(report.end) >= Math.floor(known.end)) this.byId.set(report.id, report);
    }
    for (const report of this.byId.values()) {
      const same = this.byAttack.get(attackOf(report)) ?? [];
      this.byAttack.set(attackOf(report), same);
      same.push(report);
    }
  }

  get counters(): Counters {
    return { repeatedIncidents: this.heldBack };
  }

  /** The reports that `incident` calls for. One that goes on from where the earlier run stopped keeps its id. */
  news(incident: Incident): Incident[] {
    if (incident.state === "open") this.recognise(incident);
    const repeat = this.repeats.get(incident.id);
    if (!repeat) return [incident];
    if (incident.state === "closed") this.repeats.delete(incident.id);
    const { earlier } = repeat;
    const as = (state: Incident["state"]): Incident => ({ ...incident, id: earlier.id, state });
    const closing = incident.state === "closed" ? [as("closed")] : [];
    if (repeat.resumed) return [as(incident.state)];
    if (incident.end <= earlier.end + SLACK) return earlier.state === "closed" ? [] : closing;
    repeat.resumed = true;
    return [as(earlier.state === "closed" ? "open" : "update"), ...closing];
  }

  private recognise(incident: Incident): void {
    const overlaps = ({ start, end }: ReportedIncident): boolean => start <= incident.end && incident.start <= end;
    const attack = attackOf({ ...incident, source: incident.sources[0].address });
    const earlier = this.byId.get(incident.id) ?? this.byAttack.get(attack)?.find(overlaps);
    if (!earlier) return;
    this.repeats.set(incident.id, { earlier, resumed: false });
    this.heldBack++;
  }
}
