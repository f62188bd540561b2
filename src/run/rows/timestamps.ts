import { putAscii, putPadded } from "../../core/digits.ts";
import { SECOND } from "../../core/time.ts";
import { putBytes } from "../../table/write/byte-buffer.ts";
import type { FlowProfile } from "../../traffic/meter/profiles.ts";

const DAY = 86_400 * SECOND;
const COLON = 0x3a;
const POINT = 0x2e;
const DATE_BYTES = "yyyy-mm-ddT".length;

/** Writes times as UTC text in a profile's style. Only a change of day costs a `Date`. */
export class Timestamps {
  private day = Number.NaN;
  private readonly date = new DataView(new ArrayBuffer(DATE_BYTES + 3));

  constructor(private readonly style: FlowProfile["timestamp"]) {}

  /** Returns the offset after the text. */
  put(out: DataView, start: number, time: number): number {
    const { style } = this;
    const day = Math.floor(time / DAY);
    if (day !== this.day) this.setDay(day);
    const seconds = ((time - day * DAY) / SECOND) | 0;
    const microseconds = (time - day * DAY - seconds * SECOND) | 0;
    const hour = (seconds / 3600) | 0;
    let at = putPadded(
      out,
      putBytes(out, start, this.date, 0, DATE_BYTES),
      style === "day-first" ? hour % 12 || 12 : hour,
      2,
    );
    out.setUint8(at, COLON);
    at = putPadded(out, at + 1, ((seconds / 60) | 0) % 60, 2);
    out.setUint8(at, COLON);
    at = putPadded(out, at + 1, seconds % 60, 2);
    if (style === "day-first") return putAscii(out, at, hour < 12 ? " AM" : " PM");
    out.setUint8(at, POINT);
    const end = putPadded(out, putPadded(out, at + 1, (microseconds / 1000) | 0, 3), microseconds % 1000, 3);
    if (style === "iso") return putAscii(out, end, "Z");
    return microseconds === 0 ? at : microseconds % 1000 === 0 ? end - 3 : end;
  }

  private setDay(day: number): void {
    const date = new Date((day * DAY) / 1000).toISOString().slice(0, DATE_BYTES - 1);
    const ordered = this.style === "day-first" ? date.split("-").reverse().join("/") : date;
    putAscii(this.date, 0, ordered + (this.style === "iso" ? "T" : " "));
    this.day = day;
  }
}
