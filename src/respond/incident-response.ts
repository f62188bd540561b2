import type { Counters } from "../core/counters.ts";
import { parseDuration } from "../core/duration.ts";
import { InputError } from "../core/errors.ts";
import type { RunOptions } from "../core/run-options.ts";
import type { Incident } from "../incidents/incident.ts";
import { isPresent } from "../input/live/present.ts";
import type { TrafficInput } from "../input/open-traffic.ts";
import type { History } from "../traffic/history/history.ts";
import type { TrafficSecond } from "../traffic/traffic-totals.ts";
import type { Blocker } from "./blocking/blocker.ts";
import type { BlockRequest, Enforcer } from "./blocking/enforcer.ts";
import { type Firewall, SHARED_TABLE } from "./blocking/firewall.ts";
import { type ProtectionWatch, watchProtections } from "./blocking/protection-watch.ts";
import { protect } from "./blocking/protections.ts";
import { checkKindNames } from "./blocking/rules.ts";
import { coverageOf } from "./coverage.ts";
import type { EarlierReports } from "./earlier-reports.ts";
import type { Sampler } from "./evidence/sampler.ts";
import type { Geoip } from "./geoip.ts";
import { openNotifiers } from "./notify/notifiers.ts";
import type { EveFile } from "./outputs/eve-file.ts";
import type { IncidentReport, ReportSink } from "./report.ts";
import { type IncidentOrigin, ReportQueue } from "./report-queue.ts";
import { DEFAULT_STORE, parseTableName, type ResponseSettings } from "./settings.ts";
import type { Silencer } from "./silence/silencer.ts";
import type { HistoryKeeper } from "./store/history-keeper.ts";
import type { Recorder } from "./store/recorder.ts";
import type { Store } from "./store/store.ts";
import type { Upstream } from "./upstream/upstream.ts";

/** A wait for the store holds up capture, so live detection would rather try again later. */
const LIVE_STORE_BUSY_TIMEOUT_MS = 100;

export interface ResponseOptions extends RunOptions {
  /** What the incidents are found in. Unless it is live, the firewall is left alone. */
  readonly input: Pick<TrafficInput, "name" | "files" | "live" | "mayBeRecording" | "rereads">;
  /** Called after the report is in the store. */
  readonly onReport?: (report: IncidentReport) => void;
  /** The input's and the detector's counters, to be shown with those of the response. */
  readonly counters?: () => Counters;
  /** Its incidents are found and closed by other processes. */
  readonly relays?: boolean;
  /** Takes the blocks in place of this host's firewall. */
  readonly sharedFirewall?: Firewall;
}

/**
 * All that the settings ask to be done with incidents: blocks, the store and the outputs. It knows nothing of where
 * incidents come from. Each part is loaded only if it is asked for.
 */
export class IncidentResponse {
  store?: Store;
  private enforcer?: Enforcer;
  private blocker?: Blocker;
  /** Present from the moment that the enforcer may touch the firewall. */
  private enforcing?: Promise<void>;
  private readonly protections: ProtectionWatch;
  private readonly sinks: ReportSink[] = [];
  private queue?: ReportQueue;
  private recorder?: Recorder;
  private eve?: EveFile;
  private upstream?: Upstream;
  private announcing?: Promise<void>;
  private sampler?: Sampler;
  private geoip?: Geoip;
  private earlier?: EarlierReports;
  private silencer?: Silencer;

  private constructor(
    private settings: ResponseSettings,
    private readonly options: ResponseOptions,
  ) {
    this.protections = watchProtections(settings, this.blocking);
  }

  static async open(settings: ResponseSettings, options: ResponseOptions): Promise<IncidentResponse> {
    const response = new IncidentResponse(settings, options);
    try {
      await response.openParts();
    } catch (error) {
      await response.close({ failed: true });
      throw error;
    }
    return response;
  }

  get counters(): Counters {
    const parts = [this.queue, this.earlier, this.silencer, this.enforcer, this.upstream, ...this.sinks];
    const totals: Record<string, number> = {};
    // Several webhooks share their counters.
    for (const [name, count] of parts.flatMap((part) => Object.entries(part?.counters ?? {})))
      totals[name] = (totals[name] ?? 0) + count;
    return { ...this.options.counters?.(), ...totals };
  }

  take(incident: Incident, origin?: IncidentOrigin): void {
    this.enforceIfPresent(incident.end);
    for (const news of this.earlier?.news(incident) ?? [incident]) {
      for (const { incident: passed, spare } of this.silencer?.pass(news) ?? [{ incident: news }]) {
        this.queue?.take(passed, { ...origin, spare });
      }
    }
  }

  /** Enforces blocks that were decided elsewhere, in place of the earlier ones of `origin`, but not on `except`. */
  async adoptBlocks(
    origin: string,
    requests: readonly Omit<BlockRequest, "origin">[],
    except: string[],
  ): Promise<void> {
    this.protections.shared = protect(except, `spared by the ${origin}`);
    await this.enforcer?.adopt(origin, requests);
  }

  /** Absent when nothing would keep the totals. */
  get onTraffic(): ((second: TrafficSecond) => void) | undefined {
    const { recorder } = this;
    if (!recorder) return undefined;
    return (second) => {
      this.enforceIfPresent(second.time);
      recorder.addTraffic(second);
    };
  }

  /** Absent unless packets are kept. */
  get onFrame(): Sampler["addFrame"] | undefined {
    return this.sampler?.addFrame.bind(this.sampler);
  }

  /** With a store, gives `history` that of the run before, and saves it until the keeper is closed. */
  async keepHistory(history: History): Promise<HistoryKeeper | undefined> {
    if (!this.store) return undefined;
    const { input, onNotice } = this.options;
    const liveInput = input.live && !input.mayBeRecording ? input.name : undefined;
    const { HistoryKeeper } = await import("./store/history-keeper.ts");
    return new HistoryKeeper(this.store.database, history, { liveInput, rereads: input.rereads === true, onNotice });
  }

  /** Resolves when every incident taken so far has been reported. */
  async settled(): Promise<void> {
    await this.queue?.settled();
  }

  /** For an input to await between chunks. `time` is the traffic's; a log has no totals by the second to tell it. */
  async keepUp(time: number): Promise<void> {
    this.enforceIfPresent(time);
    await this.enforcing;
    await this.announcing;
    await this.queue?.keepUp();
  }

  /** The new lists win over existing blocks too. */
  protect({ allow, proxies }: ResponseSettings): void {
    this.protections.replaceNamed({ allow, proxies });
    this.settings = { ...this.settings, allow, proxies };
  }

  /** If a file cannot be read, the earlier ones stay. */
  async openGeoip({ geoip = [] }: ResponseSettings): Promise<void> {
    this.geoip = geoip.length > 0 ? await (await import("./geoip.ts")).Geoip.open(geoip) : undefined;
  }

  reopenLogs(): void {
    this.eve?.reopen();
  }

  async close({ failed = false } = {}): Promise<void> {
    await this.settled().catch(() => {});
    await Promise.all([this.enforcer?.stop(), this.upstream?.stop()]);
    this.silencer?.close();
    if (failed) this.eve?.discardIfEmpty();
    await Promise.all(this.sinks.map((sink) => sink.close()));
    this.store?.close();
  }

  private get blocking(): boolean {
    return this.settings.block === true && this.options.input.live;
  }

  /** A pipe gets its firewall and its BGP sessions only once its traffic proves to be live. `keepUp` throws if that fails. */
  private enforceIfPresent(time: number): void {
    const waits = (this.enforcer && !this.enforcing) || (this.upstream && !this.announcing);
    if (!waits || !isPresent(time)) return;
    this.enforcing ??= this.enforcer?.start();
    this.announcing ??= this.upstream?.start();
    for (const starting of [this.enforcing, this.announcing]) starting?.catch(() => {});
  }

  private async openParts(): Promise<void> {
    const { settings, options, protections } = this;
    checkKindNames(Object.keys(settings.kind ?? {}), settings.model, options);
    if (settings.block && !this.blocking) {
      options.onNotice?.("Reading a file never changes the firewall; the output shows what would be blocked.");
    }
    const keepPackets = options.relays ? undefined : settings.keepPackets;
    const announces = settings.upstream !== undefined && options.input.live;
    if (settings.upstream && !announces) options.onNotice?.("Reading a file never announces anything upstream.");
    await this.openGeoip(settings);
    await this.openOutputs();
    const path =
      settings.store ?? (this.blocking || announces || (keepPackets && options.input.live) ? DEFAULT_STORE : undefined);
    if (keepPackets && path === undefined) throw new InputError("--keep-packets needs a --store to keep them in");
    if (path !== undefined) {
      this.store = options.input.live
        ? await (await import("./store/live-store.ts")).openLiveStore(path, options)
        : await (await import("./store/store.ts")).openStore(path, { create: true });
      if (this.blocking) await this.startEnforcer(this.store);
      if (announces) await this.startUpstream(this.store);
      await this.startRecorder(this.store);
      if (keepPackets) {
        this.sampler = new (await import("./evidence/sampler.ts")).Sampler(this.store, keepPackets, options);
        this.sinks.push(this.sampler);
      }
      this.silencer = new (await import("./silence/silencer.ts")).Silencer(this.store, options);
    }
    if (options.input.rereads) this.earlier = await this.recallReports();
    this.queue = new ReportQueue({
      protections,
      recorded: !options.input.live,
      blocker: this.blocker,
      upstream: this.upstream,
      policy: { blockUnproven: settings.blockUnproven, kind: settings.kind },
      onNotice: options.onNotice,
      onReport: (decided) => {
        const report = { ...decided, ...(this.geoip && { owners: this.geoip.ownersIn(decided.incident) }) };
        for (const sink of this.sinks) sink.write(report);
        options.onReport?.(report);
      },
    });
  }

  private async recallReports(): Promise<EarlierReports> {
    const { eve, webhook, syslog } = this.settings;
    if ((webhook ?? syslog) !== undefined && eve === undefined && !this.store) {
      this.options.onNotice?.("Without --store or --eve, a restart posts the followed log's incidents again.");
    }
    const logged = eve === undefined ? [] : await (await import("./outputs/read-eve.ts")).reportedInEve(eve);
    const reported = [...logged, ...(this.store?.reported() ?? [])];
    if (reported.length > 0)
      this.options.onNotice?.("Incidents that an earlier run has recorded are not reported again.");
    return new (await import("./earlier-reports.ts")).EarlierReports(reported);
  }

  private async openOutputs(): Promise<void> {
    const { options, sinks } = this;
    const { eve, metrics } = this.settings;
    if (eve !== undefined) {
      this.eve = new (await import("./outputs/eve-file.ts")).EveFile(eve, { ...options, live: options.input.live });
      sinks.push(this.eve);
    }
    sinks.push(...(await openNotifiers(this.settings, options)));
    if (metrics !== undefined) {
      sinks.push(await (await import("./outputs/metrics.ts")).serveMetrics(metrics, () => this.counters, options));
    }
  }

  private async startEnforcer(store: Store): Promise<void> {
    const [{ Enforcer }, { Nftables }, { runningEnforcer }, { Blocker }, hosts] = await Promise.all([
      import("./blocking/enforcer.ts"),
      import("./blocking/nftables.ts"),
      import("./blocking/manage-blocks.ts"),
      import("./blocking/blocker.ts"),
      import("./blocking/blocked-hosts.ts"),
    ]);
    const other = runningEnforcer(store);
    if (other && other.pid !== process.pid) {
      throw new InputError(
        `process ${other.pid} already blocks from ${store.database.path}; stop it, or use another --store and --table`,
      );
    }
    const firewall = this.options.sharedFirewall ?? new Nftables(this.settings.table);
    const enforcer = new Enforcer({ store, firewall, protections: this.protections, onNotice: this.options.onNotice });
    if (!this.options.input.mayBeRecording) this.enforcing = enforcer.start();
    await this.enforcing;
    this.enforcer = enforcer;
    const host = this.options.sharedFirewall ? hosts.FLEET_HOSTS : hosts.thisHost(this.settings.follow);
    this.blocker = new Blocker(enforcer, this.settings, host);
  }

  private async startUpstream(store: Store): Promise<void> {
    this.upstream = new (await import("./upstream/upstream.ts")).Upstream(store, this.settings, this.options);
    if (!this.options.input.mayBeRecording) this.announcing = this.upstream.start();
    await this.announcing;
  }

  private async startRecorder(store: Store): Promise<void> {
    const { input, onNotice } = this.options;
    const { retention } = this.settings;
    const table = this.options.sharedFirewall ? SHARED_TABLE : parseTableName(this.settings.table);
    const status = (stopped: boolean) => {
      // A recording leaves one only so that the console does not call it quiet when it was not judged.
      if (!input.live && (!stopped || coverageOf(this.counters) === "most")) return undefined;
      const { allow, proxies } = this.settings;
      const firewall = this.enforcing &&
        this.enforcer && { table, revision: this.enforcer.revision, fault: this.enforcer.fault };
      return { allow, proxies, firewall, upstream: this.upstream?.status, counters: this.counters };
    };
    const { Recorder } = await import("./store/recorder.ts");
    this.recorder = new Recorder(store, {
      input: input.name,
      files: input.files,
      retentionSeconds: retention === undefined ? undefined : parseDuration(retention),
      status,
      relays: this.options.relays,
      onNotice,
    });
    // First, so that nothing is told to anyone before it is kept.
    this.sinks.unshift(this.recorder);
    this.recorder.flush();
    if (input.live) store.database.setBusyTimeout(LIVE_STORE_BUSY_TIMEOUT_MS);
  }
}
