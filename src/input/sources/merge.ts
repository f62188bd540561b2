import type { RunOptions } from "../../core/run-options.ts";
import { SECOND } from "../../core/time.ts";
import { scanTimes } from "./scan-times.ts";

/** Each takes a file descriptor and about a megabyte. */
const MOST_OPEN = 200;
/** Packets are stored up to this many microseconds out of order, and up to this many of them. */
const DISORDER = { time: SECOND, packets: 100 };

/**
 * Whether a file that has packets after `start`, where the next begins, was recorded alongside it. A stream that was
 * cut in two has only a few such packets, which were out of order, or one with a wrong time; it keeps its order.
 */
async function runsAlongside(path: string, start: number, signal?: AbortSignal): Promise<boolean> {
  const counts = { before: 0, after: 0, farAfter: 0 };
  const certain = (): boolean => counts.after > DISORDER.packets || counts.farAfter > 1;
  const count = (time: number): boolean => {
    counts[time > start ? "after" : "before"]++;
    if (time > start + DISORDER.time) counts.farAfter++;
    return certain();
  };
  await scanTimes(path, count, signal);
  return certain() || counts.after >= counts.before;
}

/** Traffic that is being read, and that can wait for other traffic to catch up with it. */
export interface OpenSource {
  /** How far it has come, after `readUntil` has returned true. */
  readonly nextTime: number;
  /** The stored bytes read so far. */
  readonly position: number;
  /** Reads until it comes to traffic that is later than `time`. False if its chunk ran out first. */
  readUntil(time: number): boolean;
  /** Takes the next chunk. False at the end. */
  refill(): Promise<boolean>;
  close(): Promise<void>;
}

export interface Source {
  readonly start?: number;
  /** The path of a capture that can be read twice. */
  readonly capture?: string;
  open(): Promise<OpenSource>;
}

/** Reads sources as one stream: one after another, or in time order where they overlap. */
export class Merge {
  private readonly open: OpenSource[] = [];
  private readonly openCaptures = new Map<OpenSource, string>();
  /** How many sources have been opened. */
  private started = 0;
  private finishedBytes = 0;
  /** A capture that is read to its end before the next source begins. */
  private exclusive?: OpenSource;
  private crowded = false;

  /** `sources` are in the order of their starts. */
  constructor(
    private readonly sources: readonly Source[],
    private readonly options: RunOptions,
  ) {}

  /** `afterChunk` gets the number of stored bytes read so far. */
  async run(afterChunk: (bytes: number) => Promise<void>): Promise<void> {
    try {
      while (this.open.length > 0 || this.started < this.sources.length) {
        const spent = this.takeTurns() ?? (await this.openNext());
        if (!spent) continue;
        // A file's next time is known only once it has stopped before a packet.
        do {
          await afterChunk(this.open.reduce((sum, { position }) => sum + position, this.finishedBytes));
        } while ((await this.refill(spent)) && !spent.readUntil(Number.NEGATIVE_INFINITY));
      }
    } finally {
      await Promise.all(this.open.map((source) => source.close()));
    }
  }

  private get nextStart(): number {
    const waits = this.exclusive || this.open.length === MOST_OPEN || this.started === this.sources.length;
    return waits ? Number.POSITIVE_INFINITY : (this.sources[this.started].start ?? 0);
  }

  /** Returns the file whose chunk has run out, or nothing when the next file is due. */
  private takeTurns(): OpenSource | undefined {
    const { open, nextStart } = this;
    while (open.length > 0) {
      let first = open[0];
      for (let at = 1; at < open.length; at++) if (open[at].nextTime < first.nextTime) first = open[at];
      if (first.nextTime > nextStart) break;
      let until = nextStart;
      for (const other of open) if (other !== first) until = Math.min(until, other.nextTime);
      if (!first.readUntil(until)) return first;
    }
    return undefined;
  }

  private async openNext(): Promise<OpenSource | undefined> {
    const { open, openCaptures, options } = this;
    const next = this.sources[this.started];
    if (openCaptures.size === 1 && next.capture) {
      const [[current, path]] = openCaptures;
      if (!(await runsAlongside(path, this.nextStart, options.signal))) {
        this.exclusive = current;
        return undefined;
      }
    }
    const source = await next.open();
    this.started++;
    if (next.capture) openCaptures.set(source, next.capture);
    if (open.push(source) === MOST_OPEN && this.started < this.sources.length && !this.crowded) {
      this.crowded = true;
      options.onNotice?.(`${MOST_OPEN} files overlap in time, so others wait their turn; join captures with mergecap.`);
    }
    return source;
  }

  private async refill(source: OpenSource): Promise<boolean> {
    if (await source.refill()) return true;
    await source.close();
    this.open.splice(this.open.indexOf(source), 1);
    this.openCaptures.delete(source);
    this.finishedBytes += source.position;
    if (source === this.exclusive) this.exclusive = undefined;
    return false;
  }
}
