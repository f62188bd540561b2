import { openInput } from "../../core/input.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { SECOND } from "../../core/time.ts";
import { type CaptureFile, scanTimes } from "./capture-files.ts";
import type { FrameSink } from "./frame-sink.ts";
import { OpenCapture } from "./open-capture.ts";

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

/** Reads files as one stream: one after another, or packet by packet in time order where they overlap. */
export class CaptureMerge {
  private readonly open: OpenCapture[] = [];
  /** How many files have been opened. */
  private started = 0;
  private finishedBytes = 0;
  /** The one open file is read to its end before the next begins. */
  private exclusive = false;
  private crowded = false;

  /** `files` are in the order of their first packets. */
  constructor(
    private readonly files: readonly CaptureFile[],
    private readonly sink: FrameSink,
    private readonly options: RunOptions,
  ) {}

  /** `afterChunk` gets the number of stored bytes read so far. */
  async run(afterChunk: (bytes: number) => Promise<void>): Promise<void> {
    try {
      while (this.open.length > 0 || this.started < this.files.length) {
        const spent = this.takeTurns() ?? (await this.openNext());
        if (!spent) continue;
        // A file's next time is known only once it has stopped before a packet.
        do {
          await afterChunk(this.open.reduce((sum, { input }) => sum + input.position, this.finishedBytes));
        } while ((await this.refill(spent)) && !spent.readUntil(Number.NEGATIVE_INFINITY));
      }
    } finally {
      await Promise.all(this.open.map((capture) => capture.close()));
    }
  }

  private get nextStart(): number {
    const waits = this.exclusive || this.open.length === MOST_OPEN;
    return (waits ? undefined : this.files[this.started]?.start) ?? Number.POSITIVE_INFINITY;
  }

  /** Returns the file whose chunk has run out, or nothing when the next file is due. */
  private takeTurns(): OpenCapture | undefined {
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

  private async openNext(): Promise<OpenCapture | undefined> {
    const { open, options } = this;
    if (open.length === 1 && !(await runsAlongside(open[0].input.path, this.nextStart, options.signal))) {
      this.exclusive = true;
      return undefined;
    }
    const capture = new OpenCapture(await openInput(this.files[this.started++].path), this.sink, options);
    if (open.push(capture) === MOST_OPEN && this.started < this.files.length && !this.crowded) {
      this.crowded = true;
      options.onNotice?.(`${MOST_OPEN} captures overlap in time, so others wait their turn; join them with mergecap.`);
    }
    return capture;
  }

  private async refill(capture: OpenCapture): Promise<boolean> {
    if (await capture.refill()) return true;
    await capture.close();
    this.open.splice(this.open.indexOf(capture), 1);
    this.finishedBytes += capture.input.position;
    this.exclusive = false;
    return false;
  }
}
