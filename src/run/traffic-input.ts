import { fstatSync, statSync } from "node:fs";
import { InputError } from "../core/errors.ts";
import { inputName, STANDARD_INPUT } from "../core/input.ts";
import type { Detector } from "../detectors/detector.ts";
import type { LiveCapture } from "../input/live/live-capture.ts";
import { readPipe } from "../input/live/read-pipe.ts";
import type { Packet } from "../input/packets/packet.ts";
import { type ReadPacketsOptions, readPackets } from "../input/packets/read-packets.ts";
import type { CaptureSummary } from "../input/packets/summary.ts";
import type { Counters } from "../respond/report.ts";
import type { DetectSettings } from "../respond/settings.ts";
import type { RecordFeed } from "../traffic/records/record-feed.ts";
import { findRecordSources, isWatching, type RecordOptions } from "../traffic/records/record-sources.ts";
import { recordOptions } from "./record-settings.ts";

/** Where a detection's traffic comes from. */
export interface TrafficInput {
  readonly name: string;
  /** It may carry traffic as it happens. Nothing else can lead to a block. */
  readonly live: boolean;
  /** Only its packets' times can tell whether it is live. */
  readonly mayBeRecording?: boolean;
  /** Each run reads again what the run before it read. */
  readonly rereads?: boolean;
  /** Feeds `detector` until the input ends or the signal aborts. */
  feed(detector: Detector, options: ReadPacketsOptions): Promise<void>;
  readonly counters: Counters;
}

function countersOf({ packets, bytes, frames }: CaptureSummary): Counters {
  return { packets, bytes, skippedFrames: frames - packets };
}

function interfaceInput(name: string, filter?: string): TrafficInput {
  let capture: LiveCapture | undefined;
  return {
    name,
    live: true,
    async feed(detector, options) {
      const onSilence = (time: number): void => detector.advanceTo(time);
      const onPacket = (packet: Packet): void => detector.addPacket(packet);
      const { LiveCapture } = await import("../input/live/live-capture.ts");
      capture = new LiveCapture({ interface: name, filter }, onPacket, { ...options, onSilence });
      await capture.run();
    },
    get counters() {
      if (!capture) return {};
      const { summary } = capture;
      const { kernelDrops, backlogSeconds, restarts: captureRestarts } = summary;
      return { ...countersOf(summary), kernelDrops, backlogSeconds, captureRestarts };
    },
  };
}

function pipeInput(path: string): TrafficInput {
  const counters = { packets: 0, bytes: 0, backlogSeconds: 0 };
  return {
    name: inputName(path),
    live: true,
    mayBeRecording: true,
    counters,
    async feed(detector, options) {
      const onPacket = (packet: Packet): void => {
        counters.packets++;
        counters.bytes += packet.ipLength;
        detector.addPacket(packet);
      };
      const onSilence = (time: number): void => detector.advanceTo(time);
      const onBacklog = (backlogSeconds: number): unknown => Object.assign(counters, { backlogSeconds });
      Object.assign(counters, countersOf(await readPipe(path, onPacket, { ...options, onSilence, onBacklog })));
    },
  };
}

function fileInput(paths: readonly string[]): TrafficInput {
  const counters = {};
  return {
    name: paths.length === 1 ? inputName(paths[0]) : `${paths[0]} and ${paths.length - 1} more`,
    live: false,
    counters,
    async feed(detector, options) {
      Object.assign(counters, countersOf(await readPackets(paths, (packet) => detector.addPacket(packet), options)));
    },
  };
}

/** Reads flow records if that is what `paths` and `records` name, and otherwise leaves it to `packets`. */
function byContent(paths: readonly string[], records: RecordOptions, packets: TrafficInput): TrafficInput {
  let feed: RecordFeed | undefined;
  return {
    name: packets.name,
    live: packets.live,
    mayBeRecording: packets.mayBeRecording,
    rereads: Boolean(records.follow?.length),
    async feed(detector, given) {
      const options = { ...given, ...records };
      const sources = await findRecordSources(paths, options);
      if (!sources) return packets.feed(detector, given);
      const { RecordFeed } = await import("../traffic/records/record-feed.ts");
      feed = new RecordFeed(sources, detector.openRecords(options));
      await feed.run(options);
    },
    get counters() {
      if (!feed) return packets.counters;
      const { formats: _, ...counters } = feed.summary;
      return counters;
    },
  };
}

function isPipe(path: string): boolean {
  try {
    const stats = path === STANDARD_INPUT ? fstatSync(0) : statSync(path);
    return stats.isFIFO() || stats.isSocket();
  } catch {
    // The reader explains what is wrong with the path.
    return false;
  }
}

/** The input that `weir detect` would read, given these files, folders or `-`, and these settings. */
export function chooseTrafficInput(paths: readonly string[], settings: DetectSettings): TrafficInput {
  const records = recordOptions(settings);
  if (isWatching(records)) {
    if (settings.interface !== undefined) throw new InputError("watch either an interface or flow records, not both");
    const names = [...(settings.follow ?? []), ...(settings.listen ?? []).map((place) => `UDP ${place}`)];
    return byContent(paths, records, { ...fileInput(names), live: true });
  }
  if (settings.interface !== undefined) {
    if (paths.length > 0) throw new InputError("name either captures or an interface, not both");
    return interfaceInput(settings.interface, settings.filter);
  }
  if (paths.length === 0)
    throw new InputError("name a capture or flow log, - for standard input, or use -i, --follow or --listen");
  if (settings.filter) {
    throw new InputError("--filter works only with -i; for a file, use tcpdump -r FILE -w - FILTER | weir detect -");
  }
  return byContent(paths, records, paths.length === 1 && isPipe(paths[0]) ? pipeInput(paths[0]) : fileInput(paths));
}
