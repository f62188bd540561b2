import * as v from "valibot";
import type { Shape } from "../../incidents/incident.ts";
import type { FleetLayout } from "../nats/layout.ts";
import type { Channel } from "../wire/batch.ts";
import { pack, parseJson } from "../wire/envelope.ts";
import type { Refusals } from "../wire/refusals.ts";
import { FindingReport } from "../wire/reports.ts";
import type { Release, Tick } from "./reorder-buffer.ts";
import { channelKey, type StageWork } from "./stage.ts";
import { StoredTimeline, Timeline } from "./timeline.ts";

/** A replay is in no hurry, and would rather wait for a detector to come back than give another result. */
const REPLAY_TIMEOUT_MS = 600_000;

const StoredTracking = v.array(v.object({ key: v.string(), live: v.boolean(), timeline: StoredTimeline }));

/**
 * All partitions' findings in, incidents out. A sweep is found in its source's partition and its port scans in their
 * targets', so they can become one incident only here. Findings are few, so one tracker serves the whole fleet.
 */
export class Tracking implements StageWork {
  displaced = 0;
  private readonly channels = new Map<string, { live: boolean; timeline: Timeline }>();
  private messages: Uint8Array[] = [];

  constructor(
    private readonly layout: FleetLayout,
    private readonly refusals: Refusals,
  ) {}

  timeoutMs({ live }: Channel): number {
    // A partition may itself be waiting for a sensor.
    return live ? 2000 * this.layout.patienceSeconds : REPLAY_TIMEOUT_MS;
  }

  take({ channel, ticks, lowWatermark, over }: Release): Uint8Array[] {
    const timeline = this.timelineFor(channelKey(channel), channel.live);
    this.messages = [];
    this.displaced -= timeline.tracker.displaced;
    timeline.resetIfClockWentBack(lowWatermark);
    for (const tick of ticks) timeline.add(tick.time, this.reportsOf(tick), lowWatermark);
    timeline.advanceTo(lowWatermark);
    this.displaced += timeline.tracker.displaced;
    if (over) {
      timeline.tracker.finish();
      this.channels.delete(channelKey(channel));
    }
    return this.messages;
  }

  store(): Shape<typeof StoredTracking> {
    return [...this.channels].map(([key, { live, timeline }]) => ({ key, live, timeline: timeline.store() }));
  }

  restore(state: unknown): void {
    for (const { key, live, timeline } of v.parse(StoredTracking, state)) this.timelineFor(key, live).restore(timeline);
  }

  /** In the order in which one machine would have made them. */
  private reportsOf({ parts }: Tick): FindingReport[] {
    return parts
      .flatMap(({ bytes }) => this.refusals.attempt(() => parseJson(FindingReport, bytes)) ?? [])
      .sort((a, b) => a.rank - b.rank || a.finding.start - b.finding.start);
  }

  private timelineFor(key: string, live: boolean): Timeline {
    const channel = this.channels.get(key) ?? {
      live,
      timeline: new Timeline((incident, seenBy) => this.messages.push(pack({ live, seenBy, incident }))),
    };
    this.channels.set(key, channel);
    return channel.timeline;
  }
}
