import { SECOND } from "../core/time.ts";
import type { Incident } from "../incidents/incident.ts";
import { kindTitle } from "../respond/describe.ts";
import type { Store } from "../respond/store/store.ts";
import type { ChartMark, TrafficSeries } from "./api.ts";
import { periodOf, toSeries } from "./traffic-series.ts";

const SHORTEST_FOCUS_SECONDS = 900;
/** Marks that are nearer than this share of the chart would cover each other. */
const MARK_WIDTH = 0.01;
/** Summing days of traffic is slow, so asking again and again gets no more than this share of the time. */
const SUMMING_SHARE = 0.05;
const LONG_STEP_SECONDS = 60;

/** In seconds since 1970. */
export interface Stretch {
  readonly from: number;
  readonly to: number;
}

interface Chart {
  readonly traffic: TrafficSeries;
  readonly marks: readonly ChartMark[];
}

const lastCharts = new WeakMap<Store, Stretch & { freshUntil: number; chart: Chart }>();

/** With the incident in its middle, unless that would reach past the `latest` traffic. */
export function periodAround({ start, end }: Pick<Incident, "start" | "end">, latest: number): Stretch {
  const [first, last] = [Math.floor(start / SECOND), Math.ceil(end / SECOND)];
  const length = Math.max(SHORTEST_FOCUS_SECONDS, 3 * (last - first));
  const to = Math.min(Math.ceil((first + last + length) / 2), Math.max(latest, last));
  return { from: to - length, to };
}

/** A stretch's traffic, with marks for all of its incidents but the `listed` ones. */
export function chartOf(store: Store, { from, to }: Stretch, listed: readonly string[]): Chart {
  const [started, last, period] = [performance.now(), lastCharts.get(store), periodOf(from, to)];
  const isLong = period.stepSeconds > LONG_STEP_SECONDS;
  const isAlike = last && Math.abs(last.from - from) + Math.abs(last.to - to) < period.stepSeconds;
  if (isLong && isAlike && started < last.freshUntil) {
    return { ...last.chart, marks: last.chart.marks.filter(({ id }) => !listed.includes(id)) };
  }
  const traffic = toSeries(period, store.traffic({ ...period, from: period.from * SECOND, to: (to - 1) * SECOND }));
  const marks = store.index
    .gather(period.from * SECOND, to * SECOND, (to - from) * MARK_WIDTH * SECOND, listed)
    .map((mark) => ({ ...mark, kind: kindTitle(mark.kind), start: mark.start / 1000, end: mark.end / 1000 }));
  const chart = { traffic, marks };
  const freshUntil = started + (performance.now() - started) / SUMMING_SHARE;
  if (isLong) lastCharts.set(store, { from, to, chart, freshUntil });
  return chart;
}
