import type { Packet } from "../packets/packet.ts";
import { readPackets } from "../packets/read-packets.ts";
import { LinkClock } from "./link-clock.ts";
import type { LiveCaptureOptions } from "./live-capture.ts";

/** tcpdump hands packets over once a second unless told otherwise. */
const PIPE_DELAY_MS = 1500;
const MOST_AHEAD_MS = 5000;
const MOST_BEHIND_MS = 120_000;

/** Whether traffic with this time, in microseconds, was captured while this process ran. A recording never was. */
export function isSinceStart(time: number): boolean {
  const now = Date.now();
  // Counted back from now, since the clock may have been set after the start.
  return time / 1000 >= now - performance.now() && time / 1000 <= now + MOST_AHEAD_MS;
}

/** Whether traffic with this time is happening now. */
export function isPresent(time: number): boolean {
  return isSinceStart(time) && time / 1000 >= Date.now() - MOST_BEHIND_MS;
}

/** Like `readPackets` on one pipe, and calls `onSilence` if the pipe carries a capture that is being made now. */
export async function readPipe(
  path: string,
  onPacket: (packet: Packet) => void,
  options: LiveCaptureOptions & { onBacklog?: (seconds: number) => void } = {},
): ReturnType<typeof readPackets> {
  let latest = 0;
  const clock = new LinkClock((time) => {
    options.onBacklog?.(0);
    options.onSilence?.(time);
  });
  const take = (packet: Packet): void => {
    latest = packet.time;
    onPacket(packet);
  };
  const afterChunk = async (): Promise<void> => {
    clock.hold();
    await options.afterChunk?.();
    if (!isPresent(latest)) return;
    clock.heard(latest, PIPE_DELAY_MS);
    options.onBacklog?.(clock.backlogSeconds);
  };
  try {
    return await readPackets([path], take, { ...options, afterChunk });
  } finally {
    clock.stop();
  }
}
