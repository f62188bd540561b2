import { SECOND } from "../core/time.ts";
import { coverageOf } from "../respond/coverage.ts";
import { findIncidents } from "../respond/search/find-incidents.ts";
import { isDetectorRunning } from "../respond/store/recorder.ts";
import type { Store } from "../respond/store/store.ts";
import type { OverviewQuery, StoreSummary, Timeline, TrafficSeries } from "./api.ts";
import { viewDetectors } from "./detector-view.ts";
import { viewIncident } from "./incident-view.ts";
import { periodOf, toSeries } from "./traffic-series.ts";

const SHOWN_DETECTORS = 48;
/** Totals reach the store a little late. Only a longer wait means that the link is silent. */
const LATENESS_SECONDS = 10;
/** Summing days of traffic is slow, so asking again and again gets no more than this share of the time. */
const SUMMING_SHARE = 0.05;

const lastSeries = new WeakMap<Store, { key: string; freshUntil: number; series: TrafficSeries }>();

function trafficOf(store: Store, from: number, to: number, { span, until }: OverviewQuery): TrafficSeries {
  const [key, started, last] = [`${span} ${until}`, performance.now(), lastSeries.get(store)];
  if (last?.key === key && started < last.freshUntil) return last.series;
  const period = periodOf(from, to);
  const series = toSeries(period, store.traffic({ ...period, from: period.from * SECOND, to: (to - 1) * SECOND }));
  lastSeries.set(store, { key, series, freshUntil: started + (performance.now() - started) / SUMMING_SHARE });
  return series;
}

/** The end of the latest second that is known, and its rates. */
function liveEdge(store: Store): { end: number; current: StoreSummary["current"] } {
  const now = Math.floor(Date.now() / 1000);
  const oldest = now - LATENESS_SECONDS;
  const latest = store.traffic({ from: oldest * SECOND, to: now * SECOND }).at(-1);
  const { time = (oldest - 1) * SECOND, packets = 0, bytes = 0 } = latest ?? {};
  return { end: time / SECOND + 1, current: { packetsPerSecond: packets, bitsPerSecond: 8 * bytes } };
}

/** Incidents are in order of start, latest first, since an order of last evidence would shuffle every second. */
export function readOverview(store: Store, query: OverviewQuery): StoreSummary & Timeline {
  const { span, until, limit } = query;
  const statuses = store.statuses();
  const detectors = viewDetectors(statuses);
  const runningCount = detectors.filter(({ state }) => state === "running").length;
  const live = runningCount > 0 ? liveEdge(store) : undefined;
  const extent = store.extent() ?? { from: Date.now() * 1000, to: Date.now() * 1000 };
  const latest = live?.end ?? Math.ceil(extent.to / SECOND);
  const to = until === undefined ? latest : Math.ceil(until / 1000);
  const from = span === undefined ? Math.min(Math.floor(extent.from / SECOND), to - 60) : to - span;
  // An incident is stored before the traffic that showed it, so the present has no end.
  const period = { from: from * SECOND, to: until === undefined ? undefined : to * SECOND };
  const present = { store, watched: runningCount > 0 };
  const incidents = store.incidents({ ...period, limit }).map((report) => viewIncident(report, present));
  return {
    coverage: coverageOf(...statuses.filter(isDetectorRunning).map(({ counters }) => counters)),
    current: live?.current,
    latest: latest * 1000,
    openCount: live ? findIncidents(store, { state: "open", limit: 0 }).count : 0,
    traffic: trafficOf(store, from, to, query),
    incidents: incidents.sort((a, b) => b.start - a.start),
    incidentCount: store.countIncidents(period),
    storedCount: store.countIncidents(),
    blockCount: store.countBlocks(),
    runningCount,
    detectorCount: detectors.length,
    detectors: detectors.slice(0, SHOWN_DETECTORS),
  };
}
