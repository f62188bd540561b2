import { FrameSink } from "./packets/frame-sink.ts";
import type { Packet } from "./packets/packet.ts";
import type { CaptureSummary } from "./packets/summary.ts";
import type { ReadOptions } from "./read-options.ts";
import { readFiles } from "./sources/read-sources.ts";

/**
 * Reads files, folders or `-` as one stream, and calls `onPacket` with each IP packet. The packet is one reused
 * object. Files are taken in the order of their first packets, and merged by time where they overlap.
 */
export async function readPackets(
  inputs: readonly string[],
  onPacket: (packet: Packet) => void,
  options: ReadOptions = {},
): Promise<CaptureSummary> {
  const frames = new FrameSink(onPacket, options.onFrame);
  await readFiles(inputs, { frames: () => frames }, { ...options, wanted: ["packets"] });
  return frames.summary;
}
