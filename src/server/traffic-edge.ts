import { SECOND } from "../core/time.ts";
import type { DetectorStatus } from "../respond/store/detector-status.ts";
import type { Store } from "../respond/store/store.ts";
import type { StoreSummary } from "./api.ts";

/** Totals reach the store a little late. Only a longer wait means that the link is silent. */
const LATENESS_SECONDS = 10;
/** Flow records come in lumps, so their rate is a mean over this long. */
const RECORD_MEAN_SECONDS = 10;
/** A log that is further behind than this tells of the past, and must not hold back the chart of the present. */
const LONGEST_DELAY_SECONDS = 3600;

export interface Edge extends Pick<StoreSummary, "current" | "delaySeconds"> {
  /** The end of the latest second that is known, in seconds since 1970. */
  readonly end: number;
}

/** How far the detector's totals are known to reach. */
function reachOf({ updated, counters: { delaySeconds } }: DetectorStatus): number {
  return delaySeconds <= LONGEST_DELAY_SECONDS ? updated / 1000 - delaySeconds : Number.POSITIVE_INFINITY;
}

/** Servers' logs tell of logins and requests, but count no packet. */
const countsNoPackets = ({ counters: { packets, logins, requests, lookups, hellos } }: DetectorStatus): boolean =>
  !packets && Boolean(logins || requests || lookups || hellos);

/** Where the known traffic ends: at the slowest of the running detectors, or with none at the latest record. */
export function edgeOf(store: Store, running: readonly DetectorStatus[]): Edge {
  const now = Math.floor(Date.now() / 1000);
  if (running.length === 0) return { end: Math.ceil((store.extent()?.to ?? now * SECOND) / SECOND), delaySeconds: 0 };
  const counting = running.filter((status) => !countsNoPackets(status));
  if (counting.length === 0) return { end: now, delaySeconds: 0 };
  const reach = Math.floor(Math.min(...counting.map(reachOf)));
  const last = Math.min(now, reach - 1);
  const seconds = store.traffic({ from: (last - LATENESS_SECONDS - RECORD_MEAN_SECONDS) * SECOND, to: last * SECOND });
  const latest = (seconds.at(-1)?.time ?? 0) / SECOND;
  const end = Math.max(latest + 1, last - LATENESS_SECONDS);
  const length = Number.isFinite(reach) ? Math.min(RECORD_MEAN_SECONDS, end - (seconds[0]?.time ?? 0) / SECOND) : 1;
  const recent = latest + 1 === end ? seconds.filter(({ time }) => time / SECOND >= end - length) : [];
  const mean = (amount: "packets" | "bytes"): number =>
    recent.reduce((sum, second) => sum + second[amount] / length, 0);
  const current = { packetsPerSecond: mean("packets"), bitsPerSecond: 8 * mean("bytes") };
  return { end, current, delaySeconds: Number.isFinite(reach) ? now - last : 0 };
}
