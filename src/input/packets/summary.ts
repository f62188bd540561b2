import { formatCount } from "../../core/format-count.ts";
import type { RunOptions } from "../../core/run-options.ts";

/** Why a frame gave no packet, in words that follow a count. */
const SKIP_REASONS = {
  arp: "ARP",
  "not-ip": "not IP",
  "unknown-link-type": "of a link type that Weir does not read",
  encrypted: "encrypted on a wireless link",
  truncated: "captured too short to show their headers",
  malformed: "with an impossible IP header",
  "tunnel-fragment": "holding the rest of a tunnelled packet",
} as const;

export type SkipReason = keyof typeof SKIP_REASONS;

export interface CaptureSummary {
  files: number;
  /** Files that ended early or were damaged, and were read up to that place. */
  incompleteFiles: number;
  /** Every record read: `packets`, `duplicatePackets` and all that `skipped` counts. */
  frames: number;
  packets: number;
  /** A mirror's copies, which were removed. Absent unless there were some, like the next two. */
  duplicatePackets?: number;
  /** Packets that a second clock had stamped, and that were moved to the time of the first. */
  realignedPackets?: number;
  /** How far apart the clocks of the two directions are, where that could not be mended. */
  clockSkewSeconds?: number;
  /** The sum of the packets' IP lengths. */
  bytes: number;
  skipped: Partial<Record<SkipReason, number>>;
  /** Packets whose time was absent or impossible, and that were given the time of the packet before. */
  untimed: number;
  /** The earliest and latest packet, in microseconds since 1970; absent when there is no packet. */
  start?: number;
  end?: number;
  formats: string[];
  linkTypes: string[];
}

/** Like "12 ARP, 3 not IP"; empty when nothing was skipped. */
export function describeSkipped({ skipped }: Pick<CaptureSummary, "skipped">): string {
  return Object.entries(skipped)
    .map(([reason, count]) => `${formatCount(count)} ${SKIP_REASONS[reason as SkipReason]}`)
    .join(", ");
}

/** Every network has ARP and other non-IP frames. Any other skip hides traffic. */
export function unreadFrames({ skipped, packets }: Pick<CaptureSummary, "skipped" | "packets">): number {
  const { arp: _, "tunnel-fragment": _rest, "not-ip": notIp = 0, ...unread } = skipped;
  // More of them than of IP may be IP in a wrapping that Weir does not know.
  return Object.values(unread).reduce((sum, count) => sum + count, notIp > packets ? notIp : 0);
}

export function warnOfLoss(summary: CaptureSummary, { onNotice }: RunOptions): void {
  if (summary.untimed > 0) {
    onNotice?.(`${formatCount(summary.untimed)} packets have no usable time; each takes that of the packet before.`);
  }
  if (summary.frames === 0) onNotice?.("The capture holds no frames.");
  else if (summary.packets === 0 || unreadFrames(summary) > 0) {
    const counts = `${formatCount(summary.frames - summary.packets)} of ${formatCount(summary.frames)}`;
    onNotice?.(`Skipped ${counts} frames (${summary.linkTypes.join(", ")}): ${describeSkipped(summary)}.`);
  }
}
