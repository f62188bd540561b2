import { setTimeout } from "node:timers/promises";
import { SECOND } from "../../core/time.ts";
import { MESSAGE_TYPES } from "../messages/message.ts";
import { type InputOptions, isWanted } from "../read-options.ts";
import { RecordOutlet, type RecordsSummary } from "./record-outlet.ts";
import type { RecordSink } from "./record-sink.ts";

const CLOCK_MS = 250;
const STEPS_PER_PAUSE = 16;
/** A pipe whose entries are this near to now is taken to be live. */
const PRESENT = 900 * SECOND;

export type LoggedSummary = RecordsSummary & RecordSink["counters"];

/** Moves flow records and logged messages into a sink. */
export class LoggedFeed {
  readonly outlet: RecordOutlet;
  /** The time of the latest entry. */
  private latest = 0;

  constructor(
    private readonly sink: RecordSink,
    private readonly options: InputOptions,
  ) {
    this.outlet = new RecordOutlet(
      (record) => {
        this.latest = record.end;
        sink.addRecord(record);
      },
      (message) => {
        this.latest = message.time;
        sink.addMessage(message);
      },
      (["flows", ...MESSAGE_TYPES] as const).filter((content) => isWanted(options, content)),
    );
  }

  get summary(): LoggedSummary {
    const { summary } = this.outlet;
    return {
      ...summary,
      packets: Math.round(summary.packets),
      bytes: Math.round(summary.bytes),
      ...this.sink.counters,
    };
  }

  /** Tells the sink the clock's time until `signal` aborts. */
  async keepTime(signal: AbortSignal, mayBeRecording: boolean): Promise<void> {
    while (!signal.aborted) {
      const now = Date.now() * 1000;
      // A recording sent down a pipe must give what its file gives, however slowly it comes.
      if (!mayBeRecording || Math.abs(now - this.latest) < PRESENT) this.sink.advanceClock(now);
      await this.options.afterChunk?.();
      await setTimeout(CLOCK_MS, undefined, { signal }).catch(() => {});
    }
  }

  async finish(): Promise<void> {
    let steps = 0;
    for (const _ of this.sink.finishing()) if (++steps % STEPS_PER_PAUSE === 0) await this.options.afterChunk?.();
  }
}
