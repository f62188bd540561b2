import { SECOND } from "../core/time.ts";
import type { TrafficSecond } from "../traffic/traffic-totals.ts";
import type { TrafficSeries } from "./api.ts";

const MOST_STEPS = 360;
const ROUND_STEPS = [1, 2, 3, 5, 10, 30, 60, 120, 300, 600, 1800, 3600];

/** In seconds since 1970. */
export interface Period {
  readonly from: number;
  readonly to: number;
  readonly stepSeconds: number;
}

/** Starts on a whole step, so that the chart slides without changing shape. */
export function periodOf(from: number, to: number): Period {
  const least = (to - from) / MOST_STEPS;
  const stepSeconds = ROUND_STEPS.find((step) => step >= least) ?? Math.ceil(least / 3600) * 3600;
  return { from: Math.floor(from / stepSeconds) * stepSeconds, to, stepSeconds };
}

export function toSeries({ from, to, stepSeconds }: Period, totals: Iterable<TrafficSecond>): TrafficSeries {
  const steps = Array.from({ length: Math.ceil((to - from) / stepSeconds) }, (_, index) => ({
    seconds: Math.min(stepSeconds, to - from - index * stepSeconds),
    packets: 0,
    bytes: 0,
  }));
  for (const { time, packets, bytes } of totals) {
    const step = steps[Math.floor((time / SECOND - from) / stepSeconds)];
    if (!step) continue;
    step.packets += packets;
    step.bytes += bytes;
  }
  return {
    from: from * 1000,
    to: to * 1000,
    stepSeconds,
    packetsPerSecond: steps.map(({ packets, seconds }) => Number((packets / seconds).toPrecision(4))),
    bitsPerSecond: steps.map(({ bytes, seconds }) => Math.round((8 * bytes) / seconds)),
  };
}

/** Sums traffic of unknown length in bounded memory, by doubling its step whenever the chart would be too long. */
export class TrafficHistogram {
  private steps = new Map<number, TrafficSecond>();
  private stepSeconds = 1;
  /** Steps are counted from the first second that came, so that the chart starts with the traffic. */
  private origin?: number;
  private first = Number.POSITIVE_INFINITY;
  private last = Number.NEGATIVE_INFINITY;

  add(second: TrafficSecond): void {
    this.origin ??= Math.floor(second.time / SECOND);
    this.first = Math.min(this.first, Math.floor(second.time / SECOND));
    this.last = Math.max(this.last, Math.floor(second.time / SECOND));
    while ((this.last - this.first) / this.stepSeconds > MOST_STEPS) {
      const finer = this.steps;
      this.steps = new Map();
      this.stepSeconds *= 2;
      for (const step of finer.values()) this.count(step);
    }
    this.count(second);
  }

  series(): TrafficSeries {
    const { first, last, stepSeconds, steps, origin = 0 } = this;
    if (steps.size === 0) return toSeries({ from: 0, to: 0, stepSeconds }, []);
    const from = origin + Math.floor((first - origin) / stepSeconds) * stepSeconds;
    return toSeries({ from, to: last + 1, stepSeconds }, steps.values());
  }

  private count({ time, packets, bytes }: TrafficSecond): void {
    const index = Math.floor((time / SECOND - (this.origin ?? 0)) / this.stepSeconds);
    const sum = this.steps.get(index);
    this.steps.set(index, { time, packets: packets + (sum?.packets ?? 0), bytes: bytes + (sum?.bytes ?? 0) });
  }
}
