import { randomUUID } from "node:crypto";
import type { Counters } from "../../core/counters.ts";
import { parseDuration } from "../../core/duration.ts";
import type { RunOptions } from "../../core/run-options.ts";
import type { TrafficSecond } from "../../traffic/traffic-totals.ts";
import { RecurringFault } from "../recurring-fault.ts";
import type { IncidentReport, ReportSink } from "../report.ts";
import { DEFAULT_RETENTION } from "../settings.ts";
import { type DetectorStatus, isDetectorRunning } from "./detector-status.ts";
import type { Store } from "./store.ts";

const FLUSH_MS = 1000;
const PRUNE_MS = 600_000;
const MOST_UNSAVED_INCIDENTS = 2000;
/** Their names are stored with each incident. */
const MOST_FILES = 20;
const TRAFFIC_BATCH = 3600;
const MOST_UNSAVED_SECONDS = 86_400;
const FATES = {
  deleted: "deleted, so it has been written again with all that it held",
  replaced: "replaced, so this run goes on in the new one",
};

export interface RecorderOptions extends RunOptions {
  readonly input: string;
  readonly files?: readonly string[];
  /** Absent unless the user has set it. */
  readonly retentionSeconds?: number;
  /** Tells other processes that traffic is being watched, and what has been missed. */
  readonly status?: (stopped: boolean) => Omit<DetectorStatus, "input" | "pid" | "updated" | "stopped"> | undefined;
  /** Other processes find and close its incidents, so they do not end with this run. */
  readonly relays?: boolean;
}

/** Writes one detector's results to the store. What cannot be written now is kept, within bounds, and tried again. */
export class Recorder implements ReportSink {
  private readonly incidents = new Map<string, IncidentReport>();
  private traffic: TrafficSecond[] = [];
  private readonly faults: RecurringFault;
  private readonly timer = setInterval(() => this.flush(), FLUSH_MS).unref();
  private readonly run = randomUUID();
  private readonly followsDeath?: number;
  private lost = 0;
  private lostSeconds = 0;
  private prunedAt = 0;

  constructor(
    private readonly store: Store,
    private readonly options: RecorderOptions,
  ) {
    this.faults = new RecurringFault("record incidents", options.onNotice);
    const before = options.status && store.statuses().find(({ input, machine }) => input === options.input && !machine);
    if (before && !before.stopped && !isDetectorRunning(before)) this.followsDeath = before.updated;
  }

  get counters(): Counters {
    return { storeFailures: this.faults.count, storeLosses: this.lost, storeTrafficLosses: this.lostSeconds };
  }

  write(report: IncidentReport): void {
    const { id } = report.incident;
    const { input, files } = this.options;
    const stored = {
      ...report,
      seenBy: report.seenBy ?? [input],
      ...(files && files.length <= MOST_FILES && { files }),
    };
    if (this.incidents.size < MOST_UNSAVED_INCIDENTS || this.incidents.has(id)) this.incidents.set(id, stored);
    else this.lost++;
    this.flush();
  }

  addTraffic(second: TrafficSecond): void {
    if (this.traffic.push(second) % TRAFFIC_BATCH !== 0 || this.flush() || this.traffic.length < MOST_UNSAVED_SECONDS)
      return;
    this.lostSeconds += this.traffic.splice(0).length;
  }

  /** Once the store has failed, no try waits for it but the last, or a lock would hold up every report in turn. */
  flush(stopped = false): boolean {
    const save = (): void => this.save(stopped);
    const waits = stopped || !this.faults.present;
    return this.faults.attempt(waits ? save : () => this.store.database.withoutWaiting(save));
  }

  close(): void {
    clearInterval(this.timer);
    if (this.flush(true)) return;
    this.lost += this.incidents.size;
    this.lostSeconds += this.traffic.length;
  }

  private save(stopped: boolean): void {
    const { store, options, run, followsDeath } = this;
    const fate = store.database.followPath();
    if (fate) options.onNotice?.(`The store ${store.database.path} was ${FATES[fate]}.`);
    if (this.incidents.size > 0) store.saveIncidents(this.incidents.values(), options.relays ? undefined : run);
    this.incidents.clear();
    if (this.traffic.length > 0) store.saveTraffic(options.input, this.traffic);
    this.traffic = [];
    const status = options.status?.(stopped);
    if (status)
      store.saveStatus({
        ...status,
        run,
        followsDeath,
        input: options.input,
        pid: process.pid,
        updated: Date.now(),
        stopped,
      });
    if (!stopped && Date.now() - this.prunedAt < PRUNE_MS) return;
    this.prune();
  }

  /** Reading one capture into a store must not delete what an earlier run was told to keep. */
  private prune(): void {
    const { store } = this;
    const { retentionSeconds } = this.options;
    if (retentionSeconds !== undefined) store.saveRetention(retentionSeconds);
    store.prune(retentionSeconds ?? Math.max(parseDuration(DEFAULT_RETENTION), store.retentionSeconds));
    this.prunedAt = Date.now();
  }
}
