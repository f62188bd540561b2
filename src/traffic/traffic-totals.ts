import { SECOND } from "../core/time.ts";

export interface TrafficSecond {
  /** The start of the second, in microseconds since 1970. */
  readonly time: number;
  readonly packets: number;
  readonly bytes: number;
}

/** Sums all traffic by the second, for charts and metrics. Silent seconds are not reported. */
export class TrafficTotals {
  private start = Number.NaN;
  private packets = 0;
  private bytes = 0;

  constructor(private readonly onSecond: (second: TrafficSecond) => void) {}

  add(time: number, packets: number, bytes: number): void {
    this.advanceTo(time);
    this.packets += packets;
    this.bytes += bytes;
  }

  advanceTo(time: number): void {
    // A packet a little out of order joins the current second.
    if (Math.abs(time - this.start) < SECOND) return;
    this.finish();
    this.start = time - (time % SECOND);
  }

  finish(): void {
    if (this.packets > 0) this.onSecond({ time: this.start, packets: this.packets, bytes: this.bytes });
    this.packets = this.bytes = 0;
  }
}
