import * as v from "valibot";
import type { DetectorSet, DetectorSetOptions } from "../../detectors/detector-set.ts";
import { kindOf } from "../../detectors/list.ts";
import { VIEW_ORDER } from "../../detectors/windows/window-detector.ts";
import { MOST_NAME_LENGTH } from "../../incidents/fields.ts";
import type { Finding } from "../../incidents/finding.ts";
import { storeFinding } from "../../incidents/finding.ts";
import { MAX_SOURCES } from "../../incidents/schema.ts";
import { WINDOW_LENGTHS } from "../../traffic/windows/window-lengths.ts";
import type { WindowSummary } from "../../traffic/windows/window-summary.ts";
import type { FleetLayout } from "../nats/layout.ts";
import { Batcher, type Channel, encodeBatch } from "../wire/batch.ts";
import { decodeObservations, holdsObservations } from "../wire/observations.ts";
import type { Refusals } from "../wire/refusals.ts";
import type { FindingReport } from "../wire/reports.ts";
import { HistoryCopy, StoredHistory } from "./history-copy.ts";
import { WindowMerger } from "./merge-windows.ts";
import type { Release, Tick } from "./reorder-buffer.ts";
import { channelKey, type StageWork } from "./stage.ts";

/** A sensor that reads files may be slow to start, or share a busy machine. */
const REPLAY_TIMEOUT_MS = 60_000;

const StoredJudging = v.optional(
  v.record(v.string(), v.object({ history: StoredHistory, detectors: v.array(v.unknown()) })),
  {},
);

/** One channel's detectors, and the findings that they have made since these were last taken. */
interface Judge {
  readonly detectors: DetectorSet;
  readonly history: HistoryCopy;
  readonly found: [Finding, WindowSummary?][];
}

/** One partition's work: sensors' observations in, findings out. */
export class Judging implements StageWork {
  judged = 0;
  readonly merger: WindowMerger;
  /** One for each channel, so that a replay does not become part of what is known of live traffic. */
  private readonly judges = new Map<string, Judge>();

  constructor(
    private readonly partition: number,
    private readonly layout: FleetLayout,
    private readonly detectorsFor: (onFinding: DetectorSetOptions["onFinding"]) => DetectorSet,
    private readonly refusals: Refusals,
  ) {
    this.merger = new WindowMerger(refusals);
    // An unfit model is refused now, not when the first window comes.
    this.judgeFor("live");
  }

  timeoutMs({ live }: Channel): number {
    return live ? 1000 * this.layout.patienceSeconds : REPLAY_TIMEOUT_MS;
  }

  take({ channel, round, ticks, from, lowWatermark, over }: Release): Uint8Array[] {
    const judge = this.judgeFor(channelKey(channel));
    const messages: Uint8Array[] = [];
    const origin = {
      channel: { id: channel.live ? "" : round, live: channel.live, senders: this.layout.partitions },
      sender: { id: `${this.partition}`, name: `${this.partition}` },
    };
    const batcher = new Batcher(origin, (batch) => messages.push(encodeBatch(batch)));
    batcher.watermark = from;
    this.judged -= judge.detectors.counters.judged;
    for (const tick of ticks) {
      for (const report of this.judgeTick(judge, tick)) batcher.add(tick.time, Buffer.from(JSON.stringify(report)));
    }
    this.judged += judge.detectors.counters.judged;
    batcher.watermark = lowWatermark;
    batcher.seal(over);
    if (over && !channel.live) this.judges.delete(channelKey(channel));
    return messages;
  }

  store(): v.InferOutput<typeof StoredJudging> {
    return Object.fromEntries(
      [...this.judges].map(([key, { history, detectors }]) => [
        key,
        { history: history.store(), detectors: detectors.detectors.map((detector) => detector.store?.()) },
      ]),
    );
  }

  restore(state: unknown): void {
    for (const [key, stored] of Object.entries(v.parse(StoredJudging, state))) {
      const { history, detectors } = this.judgeFor(key);
      history.restore(stored.history);
      for (const [at, detector] of detectors.detectors.entries())
        if (stored.detectors[at]) detector.restore?.(stored.detectors[at]);
    }
  }

  private *judgeTick({ detectors, found }: Judge, tick: Tick): Generator<FindingReport> {
    for (const { from, bytes } of tick.parts.filter(({ bytes }) => holdsObservations(bytes))) {
      const [side, observations = []] = this.refusals.attempt(() => decodeObservations(bytes)) ?? [];
      for (const observation of observations) detectors.observe(observation);
      detectors.advanceTo(tick.time);
      for (const [finding] of found.splice(0)) {
        const harmed = kindOf(finding.kind)?.affectsSource ? "client" : "server";
        if (side === "both" || side === harmed) yield reportOf(finding, undefined, [from]);
      }
    }
    const seenBy = this.merger.merge(tick);
    detectors.observe({ type: "windows", time: tick.time, windows: [...seenBy.keys()] });
    for (const [finding, window] of found.splice(0))
      yield reportOf(finding, window, (window && seenBy.get(window)) ?? []);
  }

  private judgeFor(key: string): Judge {
    const known = this.judges.get(key);
    if (known) return known;
    const found: Judge["found"] = [];
    const detectors = this.detectorsFor((...both) => found.push(both));
    const judge = { detectors, found, history: new HistoryCopy(detectors.history) };
    this.judges.set(key, judge);
    return judge;
  }
}

function reportOf(finding: Finding, window: WindowSummary | undefined, seenBy: string[]): FindingReport {
  return {
    finding: {
      ...storeFinding(finding),
      model: finding.model.slice(0, MOST_NAME_LENGTH),
      sources: finding.sources.slice(0, MAX_SOURCES),
    },
    rank: window ? 1 + VIEW_ORDER.indexOf(window.view) * WINDOW_LENGTHS.length + window.length : 0,
    seenBy,
  };
}
