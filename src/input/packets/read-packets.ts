import { formatCount } from "../../core/format-count.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { findCaptures } from "./capture-files.ts";
import { FrameSink } from "./frame-sink.ts";
import { CaptureMerge } from "./merge-captures.ts";
import type { Packet } from "./packet.ts";
import { type CaptureSummary, describeSkipped } from "./summary.ts";

export interface ReadPacketsOptions extends RunOptions {
  /** Awaited between chunks of input, so that a slow consumer can hold the reader back. */
  afterChunk?: () => Promise<void> | void;
  /** Aborting `signal` ends the input, as Ctrl-C ends a capture, where it would otherwise throw. */
  abortEndsInput?: boolean;
}

/** Every network has ARP and other non-IP frames. Any other skip hides traffic, so the user must hear of it. */
function warnOfLoss(summary: CaptureSummary, { onNotice }: RunOptions): void {
  const { arp = 0, "not-ip": notIp = 0 } = summary.skipped;
  if (summary.untimed > 0) {
    onNotice?.(`${formatCount(summary.untimed)} packets have no usable time; each takes that of the packet before.`);
  }
  if (summary.frames === 0) onNotice?.("The capture holds no frames.");
  else if (summary.packets === 0 || summary.packets + arp + notIp < summary.frames) {
    const counts = `${formatCount(summary.frames - summary.packets)} of ${formatCount(summary.frames)}`;
    onNotice?.(`Skipped ${counts} frames (${summary.linkTypes.join(", ")}): ${describeSkipped(summary)}.`);
  }
}

/**
 * Reads files, folders or `-` as one stream, and calls `onPacket` with each IP packet. The packet is one reused
 * object. Files are taken in the order of their first packets, and merged by time where they overlap.
 */
export async function readPackets(
  inputs: readonly string[],
  onPacket: (packet: Packet) => void,
  options: ReadPacketsOptions = {},
): Promise<CaptureSummary> {
  const files = await findCaptures(inputs, options);
  const total = files.reduce((sum, { size = Number.NaN }) => sum + size, 0) || undefined;
  const sink = new FrameSink(onPacket);
  try {
    await new CaptureMerge(files, sink, options).run(async (done) => {
      await options.afterChunk?.();
      options.onProgress?.({ task: "Reading packets", done, total });
    });
  } catch (error) {
    if (options.abortEndsInput && options.signal?.aborted) return sink.summary;
    throw error;
  }
  warnOfLoss(sink.summary, options);
  return sink.summary;
}
