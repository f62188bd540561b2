import { SECOND } from "../../core/time.ts";

const TICK_MS = 50;

/**
 * Packets carry the time, so a silent link would stop every timer. This supplies the clock's time in their place, but
 * only while none is arriving: a reader that has fallen behind must not be moved past packets that still wait.
 */
export class LinkClock {
  /** How old the latest packet was when it had been handled. */
  backlogSeconds = 0;
  private heardAt = Number.POSITIVE_INFINITY;
  private delayMs = 0;
  private stopped = false;
  private readonly timer: NodeJS.Timeout;

  /** `onSilence` gets a time, in microseconds since 1970, before which every packet has been delivered. */
  constructor(private readonly onSilence?: (time: number) => void) {
    // Timers run before waiting input is read, hence the second step.
    this.timer = setInterval(() => setImmediate(() => this.tick()), TICK_MS);
  }

  /** Call after each chunk. `delayMs` is how long the sender may hold a packet back. */
  heard(latestPacket: number | undefined, delayMs: number): void {
    this.heardAt = Date.now();
    this.delayMs = delayMs;
    if (latestPacket !== undefined) this.backlogSeconds = Math.max(0, this.heardAt / 1e3 - latestPacket / SECOND);
  }

  /** Supplies no time until the next `heard`. */
  hold(): void {
    this.heardAt = Number.POSITIVE_INFINITY;
  }

  stop(): void {
    this.stopped = true;
    clearInterval(this.timer);
  }

  private tick(): void {
    const settled = Date.now() - this.delayMs;
    if (this.stopped || settled <= this.heardAt) return;
    this.backlogSeconds = 0;
    this.onSilence?.(settled * 1000);
  }
}
