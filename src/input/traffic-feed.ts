import type { Counters } from "../core/counters.ts";
import { TaskGroup } from "../core/task-group.ts";
import { LinkClock } from "./live/link-clock.ts";
import type { LiveCapture, LiveSummary } from "./live/live-capture.ts";
import { isPresent } from "./live/present.ts";
import { FrameSink } from "./packets/frame-sink.ts";
import { Mirror } from "./packets/mirror/mirror.ts";
import type { Packet } from "./packets/packet.ts";
import { type CaptureSummary, unreadFrames } from "./packets/summary.ts";
import type { InputOptions } from "./read-options.ts";
import { LoggedFeed, type LoggedSummary } from "./records/logged-feed.ts";
import { readFiles, type Takers } from "./sources/read-sources.ts";
import type { TrafficSink } from "./traffic-sink.ts";

/** tcpdump hands packets over once a second unless told otherwise. */
const PIPE_DELAY_MS = 1500;

/** One of flow records or logs has `records`, and one of packets has `frames`. */
export type InputSummary = CaptureSummary | LiveSummary | LoggedSummary;

/** The earliest and latest traffic that was read from files, in microseconds since 1970. */
export interface TrafficSpan {
  readonly start: number;
  readonly end: number;
}

/** One run of an input into a sink. */
export class TrafficFeed {
  private frames?: FrameSink;
  private capture?: LiveCapture;
  private logged?: LoggedFeed;
  private pipeClock?: LinkClock;
  private mirror?: Mirror;

  constructor(
    private readonly sink: TrafficSink,
    private readonly options: InputOptions,
  ) {}

  get summary(): InputSummary {
    const packets = (this.capture ?? this.frames)?.summary;
    if (!packets) return this.logged?.summary ?? new FrameSink(() => {}).summary;
    return { ...this.logged?.outlet.messageCounts, ...(this.mirror?.amend(packets) ?? packets) };
  }

  get span(): TrafficSpan | undefined {
    const { start, end } = this.frames?.summary ?? this.logged?.outlet.span ?? {};
    return start !== undefined && end !== undefined && start <= end ? { start, end } : undefined;
  }

  get counters(): Counters {
    const { summary } = this;
    if ("records" in summary) {
      const { formats: _, ...counters } = summary;
      return counters;
    }
    const { packets, bytes, frames, duplicatePackets = 0, realignedPackets = 0, clockSkewSeconds = 0 } = summary;
    const live = this.capture?.summary;
    return {
      ...this.logged?.outlet.messageCounts,
      ...(this.logged && { malformedRecords: this.logged.outlet.counts.malformedRecords }),
      ...{ packets, bytes, skippedFrames: frames - packets - duplicatePackets, unreadFrames: unreadFrames(summary) },
      ...{ duplicatePackets, realignedPackets, clockSkewSeconds },
      ...(summary.incompleteFiles > 0 && { incompleteFiles: summary.incompleteFiles }),
      ...(this.pipeClock && { backlogSeconds: this.pipeClock.backlogSeconds }),
      ...(live && {
        kernelDrops: live.kernelDrops,
        backlogSeconds: live.backlogSeconds,
        captureRestarts: live.restarts,
      }),
    };
  }

  readFiles(paths: readonly string[]): Promise<void> {
    return this.thenFinish(readFiles(paths, this.takers(), this.options));
  }

  /** While a pipe that carries traffic as it happens is silent, the clock supplies the time. */
  async readPipe(path: string): Promise<void> {
    const group = new TaskGroup(this.options.signal);
    const clock = new LinkClock((time) => this.passSilence(time));
    const afterChunk = async (): Promise<void> => {
      clock.hold();
      await this.options.afterChunk?.();
      const latest = this.frames?.packet.time ?? 0;
      if (isPresent(latest)) clock.heard(latest, PIPE_DELAY_MS);
    };
    this.pipeClock = clock;
    const takers = this.takers((logged) => group.add(logged.keepTime(group.signal, true)));
    group.add(readFiles([path], takers, { ...this.options, signal: group.signal, afterChunk }));
    await this.thenFinish(group.ended().finally(() => clock.stop()));
  }

  /** Runs until the signal aborts. What the followed logs hold already is read first, merged by time. */
  watch(): Promise<void> {
    return this.thenFinish(this.watchAll(new TaskGroup(this.options.signal)));
  }

  private async watchAll(group: TaskGroup): Promise<void> {
    const options = { ...this.options, signal: group.signal };
    const { interface: link, filter, follow = [], listen = [] } = options;
    if (follow.length + listen.length > 0) {
      const [{ openFollowedLogs }, { collectExports }] = await Promise.all([
        import("./live/follow.ts"),
        import("./live/collector.ts"),
      ]);
      const logged = this.openLogged();
      for (const log of await openFollowedLogs(follow, logged.outlet, options)) group.add(log.follow());
      for (const place of listen) group.add(collectExports(place, logged.outlet, options));
      if (link === undefined) group.add(logged.keepTime(group.signal, false));
    }
    if (link !== undefined) {
      const { LiveCapture } = await import("./live/live-capture.ts");
      const onSilence = (time: number): void => this.passSilence(time);
      this.capture = new LiveCapture({ interface: link, filter }, this.packetTaker(), {
        ...options,
        onSilence,
      });
      group.add(this.capture.run());
    }
    await group.ended();
  }

  private takers(onLogged?: (logged: LoggedFeed) => void): Takers {
    return {
      frames: () => (this.frames ??= new FrameSink(this.packetTaker(), this.options.onFrame)),
      outlet: () => (this.logged ?? this.openLogged(onLogged)).outlet,
    };
  }

  private packetTaker(): (packet: Packet) => void {
    const { sink } = this;
    if (this.options.asCaptured) return (packet) => sink.addPacket(packet);
    const mirror = new Mirror((packet) => sink.addPacket(packet));
    this.mirror = mirror;
    return (packet) => mirror.add(packet);
  }

  private passSilence(time: number): void {
    this.mirror?.flush();
    this.sink.advanceTo(time);
  }

  private openLogged(onOpen?: (logged: LoggedFeed) => void): LoggedFeed {
    this.logged = new LoggedFeed(this.sink.openRecords(this.options), this.options);
    onOpen?.(this.logged);
    return this.logged;
  }

  /** What was read before a failure is judged too. */
  private thenFinish(reading: Promise<void>): Promise<void> {
    return reading.finally(() => {
      this.mirror?.flush();
      return this.logged?.finish();
    });
  }
}
