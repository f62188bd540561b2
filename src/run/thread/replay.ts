import type { Counters } from "../../core/counters.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { EndedConversation } from "../../traffic/conversations/ended-conversation.ts";
import { WindowSummary } from "../../traffic/windows/window-summary.ts";
import type { Pipeline } from "../pipeline.ts";
import { BLANK, carryConversation, carryHello, carryLookup, carryRequest, carryWindow, Entry } from "./entries.ts";
import { type Batch, RingReader } from "./ring.ts";
import type { ThreadStatus } from "./traffic.worker.ts";

/** Gives a pipeline what another thread observed, in the order in which its own traffic would have. */
export class Replay {
  readonly reader: RingReader;
  inputCounters: Counters = {};
  private readonly conversation = new EndedConversation();
  /** The first `closing` are those of the tick that is ending. */
  private readonly windows: WindowSummary[] = [];
  private closing = 0;

  constructor(
    ring: SharedArrayBuffer,
    private readonly pipeline: Pipeline,
    private readonly options: RunOptions,
  ) {
    this.reader = new RingReader(ring);
  }

  take(batch: Batch): void {
    this.reader.read(batch, (entry) => this.takeEntry(entry));
  }

  private takeEntry(entry: Entry): void {
    const { reader, windows } = this;
    const { onObservation, onTick, onTraffic } = this.pipeline.trafficOptions;
    if (entry === Entry.conversation) onObservation(carryConversation(reader, this.conversation));
    else if (entry === Entry.http) onObservation(carryRequest(reader, BLANK.http));
    else if (entry === Entry.dns) onObservation(carryLookup(reader, BLANK.dns));
    else if (entry === Entry.tls) onObservation(carryHello(reader, BLANK.tls));
    else if (entry === Entry.cloned) onObservation(reader.value());
    else if (entry === Entry.window) {
      if (this.closing === windows.length) windows.push(new WindowSummary());
      carryWindow(reader, windows[this.closing++]);
    } else if (entry === Entry.closed) {
      onObservation({ type: "windows", time: reader.number(), windows: windows.slice(0, this.closing) });
      this.closing = 0;
    } else if (entry === Entry.tick) onTick(reader.number());
    else if (entry === Entry.second) onTraffic?.(reader.value());
    else if (entry === Entry.notice) this.notify(reader.value());
    else this.takeStatus(reader.value());
  }

  private notify(notice: string): void {
    this.options.onNotice?.(notice);
  }

  private takeStatus({ input, traffic, progress }: ThreadStatus): void {
    this.inputCounters = input;
    this.pipeline.countedElsewhere = traffic;
    if (progress) this.options.onProgress?.(progress);
  }
}
