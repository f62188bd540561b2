import { SECOND } from "../core/time.ts";
import type { Incident } from "../incidents/incident.ts";
import { type Coverage, coverageOf } from "../respond/coverage.ts";
import { findIncidents, incidentsWithIds } from "../respond/search/find-incidents.ts";
import { ignoreRules } from "../respond/silence/ignore-rules.ts";
import type { Store } from "../respond/store/store.ts";
import type { OverviewQuery, StoreSummary, Timeline } from "./api.ts";
import { chartOf, periodAround, type Stretch } from "./chart-data.ts";
import { viewDetectors } from "./detector-view.ts";
import { viewIncident } from "./incident-view.ts";
import { LiveState } from "./live-state.ts";

const SHOWN_DETECTORS = 48;
const AUTO_SPANS = [900, 3600, 86_400];
/** A chart that is so many times longer than an incident's own shows it as a sliver. */
const SLIVER = 4;

/** Stored records are shown whole, unless a short period holds them. A live store goes back a day at most for an incident. */
function autoSpan(store: Store, latest: number, live: boolean): number | undefined {
  const [shortest] = AUTO_SPANS;
  if (!live) return (store.extent()?.from ?? latest * SECOND) < (latest - shortest) * SECOND ? undefined : shortest;
  return AUTO_SPANS.find((span) => store.countIncidents({ from: (latest - span) * SECOND }) > 0) ?? shortest;
}

/** The listed period if it shows the incident well, and otherwise the incident's own. */
function showing(incident: Incident, listed: Stretch, latest: number): Stretch {
  const own = periodAround(incident, latest);
  const within = incident.start / SECOND >= listed.from && (incident.start / SECOND < listed.to || listed.to >= latest);
  return within && listed.to - listed.from <= SLIVER * (own.to - own.from) ? listed : own;
}

/** Of the running detectors, or else of those that ran. A recording that was judged well leaves no status. */
function coverageIn({ running, statuses }: LiveState): Coverage {
  const coverage = coverageOf(...(running.length > 0 ? running : statuses).map(({ counters }) => counters));
  return running.length === 0 && coverage === "none" ? "little" : coverage;
}

/** The list has those with the latest evidence, in order of start, since an order of evidence would shuffle every second. */
export function readOverview(store: Store, query: OverviewQuery): StoreSummary & Timeline {
  const { until, limit, incident, focus } = query;
  const current = new LiveState(store);
  const { running, firewall } = current;
  const detectors = viewDetectors(current.statuses);
  const { end: latest, ...rate } = current.edge();
  const span = query.span === "auto" ? autoSpan(store, latest, running.length > 0) : query.span;
  const to = until === undefined ? latest : Math.ceil(until / 1000);
  const from =
    span === undefined ? Math.min(Math.floor((store.extent()?.from ?? to * SECOND) / SECOND), to - 60) : to - span;
  // An incident is stored before the traffic that showed it, so the present has no end.
  const period = { from: from * SECOND, to: until === undefined ? undefined : to * SECOND };
  const ids = store.incidentIds({ ...period, limit });
  const [selected] = incidentsWithIds(store, incident === undefined ? [] : [incident]);
  const charted = selected && focus ? showing(selected.incident, { from, to }, latest) : { from, to };
  return {
    ...rate,
    ...chartOf(store, charted, selected ? [...ids, selected.incident.id] : ids),
    span,
    coverage: coverageIn(current),
    latest: latest * 1000,
    openCount: running.length > 0 ? findIncidents(store, { state: "open", limit: 0 }).count : 0,
    incidents: incidentsWithIds(store, ids)
      .map((found) => viewIncident(found, current))
      .sort((a, b) => b.start - a.start),
    selected: selected && viewIncident(selected, current),
    incidentCount: store.countIncidents(period),
    storedCount: store.countIncidents(),
    blockCount: store.countBlocks(),
    ruleCount: ignoreRules(store).length,
    firewall: firewall && { revision: firewall.revision, fault: firewall.fault?.message },
    runningCount: detectors.filter(({ state }) => state === "running").length,
    detectorCount: detectors.length,
    detectors: detectors.slice(0, SHOWN_DETECTORS),
  };
}
