import { SECOND } from "../../core/time.ts";

/** Longer than the 15 s of silence after which most routers export a flow. */
export const DEFAULT_DELAY_SECONDS = 20;

/**
 * Says up to what time live records have waited long enough. It follows the records' own times, which need not be the
 * clock's, and runs on with the clock while none arrives.
 */
export class LiveHorizon {
  /** The clock's time at the last reading; infinite unless records arrive live. */
  now = Number.POSITIVE_INFINITY;
  private latest = Number.NEGATIVE_INFINITY;
  private lead = Number.NEGATIVE_INFINITY;
  private readings: { now: number; reached: number }[] = [];

  constructor(readonly delaySeconds = DEFAULT_DELAY_SECONDS) {}

  hear(time: number): void {
    if (time > this.latest) this.latest = time;
  }

  /** Where the records' time stood one delay ago if it `waits`, or minus infinity if that is known already or not yet. */
  read(now: number, waits: boolean): number {
    const { readings } = this;
    // A clock that is set back must not hold records until it has caught up.
    if (now < this.now) for (const reading of readings) reading.now = Math.min(reading.now, now);
    this.now = now;
    this.lead = Math.min(0, Math.max(this.lead, this.latest - now));
    readings.push({ now, reached: now + this.lead });
    const due = readings.findLastIndex((reading) => reading.now <= now - (waits ? this.delaySeconds * SECOND : 0));
    return readings.splice(0, due + 1).at(-1)?.reached ?? Number.NEGATIVE_INFINITY;
  }

  /** For when the records' time has stepped back. */
  restart(): void {
    this.latest = this.lead = Number.NEGATIVE_INFINITY;
    this.readings = [];
  }
}
