import { SECOND } from "../../core/time.ts";
import { TICK } from "../windows/window-lengths.ts";
import type { HeldRecord } from "./record-table.ts";
import { tickOf } from "./record-timeline.ts";

/** A record is cut into parts of about this many packets, so that its cost follows its size. */
const PACKETS_IN_PART = 32;
/** Even a quiet conversation shows in every one of the longest windows. */
const LONGEST_PAUSE = 20 * SECOND;
const BRIEF = 2 * SECOND;

/** The piece of a record that falls in one tick. A record does not say when its packets came, so they are spread evenly. */
export class RecordPart {
  /** Of the record's packets and bytes. */
  share = Number.NaN;
  /** When this part ends, and when the next starts; NaN after the last. */
  end = Number.NaN;
  next = Number.NaN;

  /** Becomes the part at the record's cursor. */
  cut({ start, end, cursor, forward, backward }: HeldRecord): void {
    const duration = end - start;
    const packets = forward.packets + backward.packets;
    const bySize = Math.ceil(packets / PACKETS_IN_PART);
    const tickEnd = (tickOf(cursor) + 1) * TICK;
    if (duration === 0 || packets <= 1 || (bySize === 1 && duration < BRIEF)) {
      this.set(1, Math.min(end, tickEnd), Number.NaN);
    } else if (bySize * TICK >= duration) {
      const until = Math.min(end, tickEnd);
      this.set((until - cursor) / duration, until, end > tickEnd ? tickEnd : Number.NaN);
    } else {
      // The first and the last packet are where the record says.
      const pauses = Math.min(packets - 1, Math.max(bySize, Math.ceil(duration / LONGEST_PAUSE)));
      const following = Math.round(((cursor - start) / duration) * pauses) + 1;
      this.set(1 / (pauses + 1), cursor, following > pauses ? Number.NaN : start + (following * duration) / pauses);
    }
  }

  private set(share: number, end: number, next: number): void {
    this.share = share;
    this.end = end;
    this.next = next;
  }
}
