import * as v from "valibot";
import { BoundedMap } from "../../core/bounded-map.ts";
import { formatCount } from "../../core/format-count.ts";
import { SECOND } from "../../core/time.ts";
import type { BlockEvidence } from "../../incidents/finding.ts";
import { WEB_SERVICES } from "../../traffic/services.ts";
import { Count } from "../../traffic/windows/activity.ts";
import type { WindowFeatures } from "../../traffic/windows/window-features.ts";
import { Total } from "../../traffic/windows/window-summary.ts";
import type { JudgedWindow } from "./window-findings.ts";

/** The bar for blocking a flood. The largest page is loaded sooner, and with fewer requests. */
const BAR = { seconds: 3, load: 500, score: 0.8, overUsual: 3 };
/**
 * A script waits for its answers, so on few connections it takes only its turn. A flood crowds others out: with
 * more connections than a client's pool has, or with fewer and a pace to match.
 */
const CROWDING = [
  { connections: 110, perSecond: 0 },
  { connections: 18, perSecond: 1000 },
  { connections: 7, perSecond: 5000 },
];
/** A service that leaves this share of a source's requests without an answer is not keeping up. */
const OVERWHELMED = { unanswered: 0.25, connections: 18 };
/** Slow HTTP needs few connections to do its harm, but must hold them. */
const SLOW_BAR = { seconds: 10, load: 100, trickles: 0.3 };
/** Streams and heartbeats trickle too. So it takes more connections, unless plain HTTP shows parts too small to say anything. */
const STREAMS = { load: 500, leastBytes: 24 };
/** A script's batch of calls, however many it makes at once, is over sooner. */
const BATCH_REQUESTS = 4000;
const PACKETS_IN_A_REQUEST = 10;
const MOST_SOURCES = 20_000;
const LOADS = [
  "syn-flood",
  "ack-flood",
  "udp-flood",
  "icmp-flood",
  "reflection",
  "http-flood",
  "connection-flood",
  "slow-http",
];

const Run = v.object({
  start: v.number(),
  end: v.number(),
  /** When its last window ended. */
  until: v.number(),
  windows: v.number(),
  requests: v.number(),
  opened: v.number(),
  packets: v.number(),
});
type Run = v.InferOutput<typeof Run>;
const Stored = v.object({
  runs: v.array(v.tuple([v.string(), Run])),
  proved: v.array(v.tuple([v.string(), v.number()])),
});

const pairOf = ({ window }: JudgedWindow): string => `${window.source()} ${window.target()} ${window.protocol}`;

/** The mean size of the packets that begin no request. */
function meanTrickle(totals: Float64Array): number {
  const bytes = totals[Count.payloadBytes] - totals[Count.requestSizes + 1];
  return bytes / (totals[Count.payloadPackets] - totals[Count.requestSizes]);
}

function crowdsOut(features: WindowFeatures, perSecond: number): boolean {
  const atOnce = features.connections_at_once;
  if (atOnce >= OVERWHELMED.connections && features.responses_per_request <= 1 - OVERWHELMED.unanswered) return true;
  return CROWDING.some((least) => atOnce >= least.connections && perSecond >= least.perSecond);
}

/** Follows how long each source keeps up its part in a flood, and so tells whether it meets the bar for a block. */
export class FloodEvidence {
  private readonly runs = new BoundedMap<string, Run>(MOST_SOURCES);
  /** When each source last met the bar. */
  private readonly proved = new BoundedMap<string, number>(MOST_SOURCES);

  get evicted(): number {
    return this.runs.evicted + this.proved.evicted;
  }

  store(): v.InferOutput<typeof Stored> {
    return { runs: [...this.runs], proved: [...this.proved] };
  }

  restore(state: unknown): void {
    const { runs, proved } = v.parse(Stored, state);
    for (const [key, run] of runs) this.runs.set(key, run);
    for (const [key, time] of proved) this.proved.set(key, time);
  }

  /** Call once with each window of one source that takes part in an attack, and the threshold for reporting its kind. */
  blockEvidenceOf(judged: JudgedWindow, threshold: number): BlockEvidence {
    const found = this.weigh(judged, Math.max(BAR.score, (threshold + 1) / 2));
    if (found.grounds) this.proved.set(pairOf(judged), judged.window.end);
    return found;
  }

  /** Whether the source has met the bar during this window, in one of any length. */
  hasMetBar(judged: JudgedWindow): boolean {
    return (this.proved.get(pairOf(judged)) ?? 0) > judged.window.start;
  }

  private weigh(judged: JudgedWindow, leastScore: number): BlockEvidence {
    const { window, kind, score, features } = judged;
    if (!LOADS.includes(kind)) return { doubt: "only the shape of its traffic shows an attack" };
    const key = `${pairOf(judged)} ${window.length}`;
    const earlier = this.runs.get(key);
    // One short window may be missed.
    const goesOn = earlier && Math.abs(window.start - earlier.until) <= Math.min(window.seconds, 5) * SECOND;
    const run = goesOn
      ? earlier
      : { start: window.firstTime, end: 0, until: 0, windows: 0, requests: 0, opened: 0, packets: 0 };
    run.end = window.lastTime;
    run.until = window.end;
    run.windows++;
    run.requests += window.totals[Count.requests] || 0;
    run.opened += window.totals[Count.opened] || 0;
    run.packets += window.totals[Count.packets];
    this.runs.set(key, run);
    if (score < leastScore) return { doubt: "its traffic is too like a busy client's" };
    const seconds = (run.end - run.start) / SECOND;
    const lasted = `${Math.round(seconds)} s`;
    if (kind === "slow-http") {
      const held = Math.max(seconds, features.mean_age_seconds);
      if (held < SLOW_BAR.seconds || window.conversations < SLOW_BAR.load)
        return { doubt: "it has not held many connections for long" };
      if (!(features.trickles_per_conversation >= SLOW_BAR.trickles))
        return { doubt: "its connections only wait, as long polls do" };
      const port = window.topTargetPorts.keys[window.topTargetPorts.heaviest()];
      const saysNothing = WEB_SERVICES.get(port) === "http" && meanTrickle(window.totals) < STREAMS.leastBytes;
      if (!saysNothing && window.conversations < STREAMS.load)
        return { doubt: "as many streams or heartbeats come from one office" };
      return { grounds: `${formatCount(window.conversations)} connections held for ${Math.round(held)} s` };
    }
    const [load, noun] = run.requests > run.opened ? [run.requests, "requests"] : [run.opened, "conversations"];
    const heavy =
      load >= BAR.load ||
      (kind !== "http-flood" && kind !== "connection-flood" && run.packets >= BAR.load * PACKETS_IN_A_REQUEST);
    const burst = { doubt: "its load has been no more than a burst" };
    if (seconds < BAR.seconds || !heavy) return burst;
    const isDialogue =
      kind === "http-flood" || (kind === "connection-flood" && features.requests_per_conversation > 0.5);
    if (isDialogue && load < BATCH_REQUESTS) return { doubt: "its load has been no more than a burst of calls" };
    if (isDialogue && !crowdsOut(features, load / seconds))
      return { doubt: "the service keeps up with it, and a busy script sends as much" };
    if (isDialogue && window.totals[Total.mirrors] > 0)
      return { doubt: "it asks once for each of many files that exist, as a mirror does" };
    // One long window may hold a burst, and an ordinary request well before it.
    if (run.windows < 2) return burst;
    if (features.load_over_usual < BAR.overUsual) return { doubt: "the service usually takes as much" };
    const amount =
      load >= BAR.load ? `${formatCount(Math.round(load))} ${noun}` : `${formatCount(Math.round(run.packets))} packets`;
    return { grounds: `${amount} in ${lasted}` };
  }
}
