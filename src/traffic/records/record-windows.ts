import { COUNTS } from "../windows/activity.ts";
import { type HostWindows, isWindowedProtocol } from "../windows/host-windows.ts";
import { countAmounts, countEvents } from "./record-counts.ts";
import { RecordPart } from "./record-part.ts";
import type { RecordSinkOptions } from "./record-sink.ts";
import type { HeldRecord } from "./record-table.ts";
import { RecordTimeline } from "./record-timeline.ts";

export interface RecordWindowsOptions extends RecordSinkOptions {
  /** Takes the packets and bytes of both directions, in the order of time. */
  readonly traffic?: { add(time: number, packets: number, bytes: number): void; advanceTo(time: number): void };
}

/** Counts flow records into host windows, as `Conversations` does packets. */
export class RecordWindows extends RecordTimeline {
  private readonly part = new RecordPart();
  private readonly traffic: RecordWindowsOptions["traffic"];

  constructor(
    private readonly windows: HostWindows,
    options: RecordWindowsOptions = {},
  ) {
    super(options);
    this.traffic = options.traffic;
  }

  protected reach(time: number): void {
    this.traffic?.advanceTo(time);
    this.windows.advanceTo(time);
  }

  protected take(record: HeldRecord, shift: number): number {
    const { part, windows } = this;
    const { cursor, forward, backward } = record;
    const time = cursor + shift;
    part.cut(record);
    const scale = part.share * record.sampling;
    this.traffic?.add(
      time,
      (forward.packets + backward.packets) * scale,
      (forward.bytes + backward.bytes || 0) * scale,
    );
    if (!isWindowedProtocol(record.protocol)) return part.next;
    const lastActive = Math.min(record.lastActive, cursor) + shift;
    const row = windows.beginActivity(record, false, Math.round(time), record.began + shift, lastActive);
    if (row < 0) return part.next;
    const { counts, times } = windows.log;
    times[2 * row + 1] = Math.round(part.end + shift);
    countAmounts(counts, row * COUNTS, record, part.share);
    countEvents(counts, row * COUNTS, record, record.opens && cursor === record.start, Number.isNaN(part.next));
    return part.next;
  }
}
