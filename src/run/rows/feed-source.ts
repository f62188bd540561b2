import { STANDARD_INPUT } from "../../core/input.ts";
import type { LiveSource } from "../../input/live/capture-programs.ts";
import { LiveCapture, type LiveCaptureOptions } from "../../input/live/live-capture.ts";
import { readPipe } from "../../input/live/read-pipe.ts";
import type { Packet } from "../../input/packets/packet.ts";
import { readPackets } from "../../input/packets/read-packets.ts";
import type { CaptureSummary } from "../../input/packets/summary.ts";
import type { FeedSummary } from "../../traffic/records/record-feed.ts";
import { findRecordSources, isWatching, type RecordOptions } from "../../traffic/records/record-sources.ts";
import type { RowSource } from "./row-source.ts";

/** Whether the inputs are all there already, so that nobody waits for each row. */
export function isStored(inputs: readonly string[], options: RecordOptions): boolean {
  return !isWatching(options) && inputs.join() !== STANDARD_INPUT;
}

/** Rows from an interface or a pipe go out as they end, and also while the link is silent. */
function promptly(source: RowSource, options: RecordOptions): LiveCaptureOptions {
  const onSilence = (time: number): void => {
    source.advanceTo(time);
    // A failed write fails the next flush too, and that one is awaited.
    source.flush(true)?.catch(() => {});
  };
  return { ...options, onSilence, afterChunk: () => source.flush(true) };
}

/** Gives `source` all the packets or flow records of `from`. */
export async function feedSource(
  from: readonly string[] | LiveSource,
  source: RowSource,
  options: RecordOptions,
): Promise<CaptureSummary | FeedSummary> {
  const onPacket = (packet: Packet): void => source.addPacket(packet);
  if ("interface" in from) return new LiveCapture(from, onPacket, promptly(source, options)).run();
  const stored = isStored(from, options);
  const reading = { ...options, afterChunk: () => source.flush(!stored) };
  const records = await findRecordSources(from, { ...options, abortEndsInput: !stored });
  if (records) {
    const { RecordFeed } = await import("../../traffic/records/record-feed.ts");
    return new RecordFeed(records, source.openRecords(options)).run(reading);
  }
  if (stored) return readPackets(from, onPacket, reading);
  return readPipe(STANDARD_INPUT, onPacket, { ...promptly(source, options), abortEndsInput: true });
}
