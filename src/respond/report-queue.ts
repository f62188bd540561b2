import { BoundedMap } from "../core/bounded-map.ts";
import type { Counters } from "../core/counters.ts";
import type { RunOptions } from "../core/run-options.ts";
import type { Incident } from "../incidents/incident.ts";
import { isPresent, isSinceStart } from "../input/live/present.ts";
import type { Blocker } from "./blocking/blocker.ts";
import { type BlockPolicy, judgeSources, type Verdict } from "./blocking/policy.ts";
import type { ProtectionWatch } from "./blocking/protection-watch.ts";
import { suggestFilter } from "./filters/suggest-filter.ts";
import { type IncidentReport, MOST_OPEN_INCIDENTS } from "./report.ts";
import { SourceLedger } from "./source-ledger.ts";
import type { Upstream } from "./upstream/upstream.ts";

/** An operator who has just logged in must be known before their address is blocked. */
const PROTECTION_AGE_MS = { blocking: 1000, otherwise: 60_000 };

/** What is known of where an incident came from, beyond the response's own input. */
export interface IncidentOrigin extends Pick<IncidentReport, "seenBy"> {
  /** It was found in a file, so it leads to no block whatever its time. */
  readonly recorded?: boolean;
  /** An operator's reason for blocking none of its sources. */
  readonly spare?: string;
}

export interface ReportQueueOptions extends RunOptions {
  readonly protections: ProtectionWatch;
  /** Every incident comes from a file. */
  readonly recorded?: boolean;
  /** Absent when nothing is to be blocked. */
  readonly blocker?: Blocker;
  readonly upstream?: Upstream;
  readonly policy?: Pick<BlockPolicy, "blockUnproven" | "kind">;
  readonly onReport: (report: IncidentReport) => void;
}

/** Takes incidents from any source, applies the block policy, and reports each with what was done, in order. */
export class ReportQueue {
  private readonly waiting = new Map<string | number, [Incident, IncidentOrigin]>();
  /** By open incident. */
  private readonly ledgers = new BoundedMap<string, SourceLedger>(MOST_OPEN_INCIDENTS);
  private serial = 0;
  private failed = false;
  private toldOfRecording = false;
  private working?: Promise<void>;
  private readonly totals = { incidents: 0, openIncidents: 0, skippedUpdates: 0 };

  constructor(private readonly options: ReportQueueOptions) {}

  get counters(): Counters {
    return this.totals;
  }

  /** Returns at once, so that capture never waits for the firewall. */
  take(incident: Incident, origin: IncidentOrigin = {}): void {
    // While blocking, a backlog can build up, and then only the latest update of each incident is worth acting on.
    const replaceable = this.options.blocker && incident.state === "update";
    const key = replaceable ? incident.id : this.serial++;
    if (this.waiting.has(key)) this.totals.skippedUpdates++;
    this.waiting.set(key, [incident, origin]);
    if (this.working) return;
    this.working = this.work();
    this.working.catch(() => {
      this.failed = true;
    });
  }

  /** Resolves when every incident taken so far has been reported. */
  async settled(): Promise<void> {
    await this.working;
  }

  /** For an input to await between chunks. It bounds the queue, but traffic that is being blocked never waits. */
  async keepUp(): Promise<void> {
    if (this.failed || !this.options.blocker) await this.working;
  }

  private async work(): Promise<void> {
    for (const [key, [incident, origin]] of this.waiting) {
      this.waiting.delete(key);
      const reports = await this.respond(incident, origin);
      this.totals.incidents += Number(incident.state === "open");
      // A fleet's collector may hear the end of an incident that opened before it started.
      const change = { open: 1, update: 0, closed: -1 }[incident.state];
      this.totals.openIncidents = Math.max(0, this.totals.openIncidents + change);
      if (incident.state === "closed") this.ledgers.delete(incident.id);
      for (const report of reports) this.options.onReport(report);
    }
    this.working = undefined;
  }

  private async respond(incident: Incident, origin: IncidentOrigin): Promise<IncidentReport[]> {
    const { recorded = this.options.recorded, seenBy, spare } = origin;
    const ledger = this.ledgers.use(incident.id, () => new SourceLedger());
    const blocker = recorded ? undefined : this.blockerFor(incident, ledger);
    // A recording gives the same result on any machine, whatever that machine's own gateway is.
    const concernsHost = blocker !== undefined || (!recorded && isSinceStart(incident.end));
    const judged = await this.judge(incident, ledger, concernsHost, blocker);
    const verdicts = spare ? judged.map((verdict) => ({ ...verdict, spared: verdict.spared ?? spare })) : judged;
    const { outcomes = verdicts, taken = false } = (await blocker?.block(incident, verdicts)) ?? {};
    const filter = suggestFilter(incident);
    const upstream = this.options.upstream?.take(incident, !recorded && !spare && isPresent(incident.end));
    const common = { filter, ...(seenBy && { seenBy }), ...(upstream && { upstream }) };
    return ledger
      .pages(incident, outcomes)
      .map((page) => ({ ...page, enforced: taken && Boolean(page.blockCount), ...common }));
  }

  private async judge(
    incident: Incident,
    ledger: SourceLedger,
    concernsHost: boolean,
    blocker?: Blocker,
  ): Promise<Verdict[]> {
    const { protections: watch } = this.options;
    const policy = { ...this.options.policy, standing: await blocker?.standingIn(incident) };
    const sources = ledger.toJudge(incident, blocker !== undefined);
    const verdicts = judgeSources(incident, sources, { ...policy, protections: watch.named });
    // Looking at the host costs several programs' start-up, so it is skipped when no source could be blocked.
    const candidates = verdicts.filter(({ spared }) => spared === undefined);
    if (!concernsHost || candidates.length === 0) return verdicts;
    const isNew = blocker && candidates.some(({ source, range }) => !blocker.hasBlocked(range) && ledger.isNew(source));
    const protections = await watch.current(isNew ? PROTECTION_AGE_MS.blocking : PROTECTION_AGE_MS.otherwise);
    return judgeSources(incident, sources, { ...policy, protections });
  }

  /** Old traffic, such as a recording sent down a pipe, says nothing of who holds an address now. */
  private blockerFor({ end, state, sources }: Incident, ledger: SourceLedger): Blocker | undefined {
    const { blocker, onNotice } = this.options;
    if (!blocker || ledger.enforces || isPresent(end)) return blocker;
    if (sources.some(({ lastSeen }) => lastSeen !== undefined && isPresent(lastSeen))) return blocker;
    if (state === "open" && !this.toldOfRecording) {
      this.toldOfRecording = true;
      onNotice?.(
        "Traffic that is not happening now never changes the firewall; the output shows what would be blocked.",
      );
    }
    return undefined;
  }
}
