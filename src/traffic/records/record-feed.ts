import { setTimeout } from "node:timers/promises";
import { type ReadRecordsOptions, readRecordFiles } from "../../input/records/read-records.ts";
import { RecordOutlet, type RecordsSummary } from "../../input/records/record-outlet.ts";
import type { RecordSink } from "./record-sink.ts";
import type { RecordSources } from "./record-sources.ts";

const CLOCK_MS = 250;
const STEPS_PER_PAUSE = 16;
/** A pipe whose records ended within this many microseconds of now is taken to be live. */
const PRESENT = 900e6;

export type FeedSummary = RecordsSummary & RecordSink["counters"];

function isLive(sources: RecordSources): boolean {
  return !("files" in sources) || sources.files.some(({ size }) => size === undefined);
}

/** Moves flow records from their sources into a sink. */
export class RecordFeed {
  private readonly outlet: RecordOutlet;
  /** The end of the latest record. */
  private latest = 0;

  constructor(
    private readonly sources: RecordSources,
    private readonly sink: RecordSink,
  ) {
    this.outlet = new RecordOutlet((record) => {
      this.latest = record.end;
      sink.addRecord(record);
    });
  }

  get summary(): FeedSummary {
    const { summary } = this.outlet;
    return {
      ...summary,
      packets: Math.round(summary.packets),
      bytes: Math.round(summary.bytes),
      ...this.sink.counters,
    };
  }

  /** Ends with the sink finished, so that what was read before a failure is judged too. */
  async run(options: ReadRecordsOptions): Promise<FeedSummary> {
    try {
      if (isLive(this.sources)) await this.readLive(options);
      else await this.read(options);
    } finally {
      let steps = 0;
      for (const _ of this.sink.finishing()) if (++steps % STEPS_PER_PAUSE === 0) await options.afterChunk?.();
    }
    return this.summary;
  }

  private async read(options: ReadRecordsOptions, stop?: () => void): Promise<void> {
    const { sources, outlet } = this;
    if ("files" in sources) return readRecordFiles(sources.files, outlet, options);
    const [{ followLog }, { collectExports }] = await Promise.all([
      import("../../input/live/follow.ts"),
      import("../../input/live/collector.ts"),
    ]);
    const runs = [
      ...sources.follow.map((path) => followLog(path, outlet, options)),
      ...sources.listen.map((place) => collectExports(place, outlet, options)),
    ];
    await Promise.allSettled(runs.map((run) => run.finally(stop)));
    await Promise.all(runs);
  }

  private async readLive(options: ReadRecordsOptions): Promise<void> {
    const stopper = new AbortController();
    const stop = (): void => stopper.abort();
    const signal = AbortSignal.any([stopper.signal, ...(options.signal ? [options.signal] : [])]);
    const runs = [this.read({ ...options, signal, abortEndsInput: true }, stop), this.keepTime({ ...options, signal })];
    await Promise.allSettled(runs.map((run) => run.finally(stop)));
    await Promise.all(runs);
  }

  private async keepTime({ signal, afterChunk }: ReadRecordsOptions): Promise<void> {
    while (!signal?.aborted) {
      const now = Date.now() * 1000;
      // A recording sent down a pipe must give what its file gives, however slowly it comes.
      if (!("files" in this.sources) || Math.abs(now - this.latest) < PRESENT) this.sink.advanceClock(now);
      await afterChunk?.();
      await setTimeout(CLOCK_MS, undefined, { signal }).catch(() => {});
    }
  }
}
