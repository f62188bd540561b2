import type { RecordSinkOptions } from "../../input/records/record-sink.ts";
import { COUNTS } from "../windows/activity.ts";
import { type HostWindows, isWindowedProtocol } from "../windows/host-windows.ts";
import { countAmounts, countEvents } from "./record-counts.ts";
import { RecordPart } from "./record-part.ts";
import type { HeldRecord } from "./record-table.ts";
import { RecordTimeline } from "./record-timeline.ts";

/** Counts the `part` of a record into the host windows, as if it happened `shift` later. */
export function countPart(windows: HostWindows, record: HeldRecord, part: RecordPart, shift: number): void {
  if (!isWindowedProtocol(record.protocol)) return;
  const { cursor } = record;
  const lastActive = Math.min(record.lastActive, cursor) + shift;
  const row = windows.beginActivity(record, false, Math.round(cursor + shift), record.began + shift, lastActive);
  if (row < 0) return;
  const { counts, times } = windows.log;
  times[2 * row + 1] = Math.round(part.end + shift);
  countAmounts(counts, row * COUNTS, record, part.share);
  countEvents(counts, row * COUNTS, record, record.opens && cursor === record.start, Number.isNaN(part.next));
}

/** Counts flow records into host windows, as `Conversations` does packets. */
export class RecordWindows extends RecordTimeline {
  constructor(windows: HostWindows, options?: RecordSinkOptions) {
    const part = new RecordPart();
    const take = (record: HeldRecord, shift: number): number => {
      part.cut(record);
      countPart(windows, record, part, shift);
      return part.next;
    };
    super({ take, reach: (time) => windows.advanceTo(time) }, options);
  }
}
