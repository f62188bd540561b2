import type { Counters } from "../core/counters.ts";
import type { RunOptions } from "../core/run-options.ts";
import type { Incident } from "../incidents/incident.ts";
import { isPresent, isSinceStart } from "../input/live/present.ts";
import type { Enforcer } from "./blocking/enforcer.ts";
import { decideBlocks } from "./blocking/policy.ts";
import type { ProtectionWatch } from "./blocking/protection-watch.ts";
import { kindTitle } from "./describe.ts";
import { suggestFilter } from "./filters/suggest-filter.ts";
import type { IncidentReport } from "./report.ts";

/** An incident can know thousands of sources. All may be blocked, but a report names only so many. */
const REPORTED_SOURCES = 100;
/** An operator who has just logged in must be known before their address is judged. */
const PROTECTION_AGE_MS = { blocking: 1000, reporting: 60_000 };

/** What is known of where an incident came from, beyond the response's own input. */
export interface IncidentOrigin extends Pick<IncidentReport, "seenBy"> {
  /** It was found in a file, so it leads to no block whatever its time. */
  readonly recorded?: boolean;
}

export interface ReportQueueOptions extends RunOptions {
  readonly protections: ProtectionWatch;
  /** Every incident comes from a file. */
  readonly recorded?: boolean;
  /** Absent when nothing is to be blocked. */
  readonly enforcer?: Enforcer;
  readonly blockSeconds: number;
  readonly blockUnproven?: boolean;
  readonly onReport: (report: IncidentReport) => void;
}

/** Takes incidents from any source, applies the block policy, and reports each with what was done, in order. */
export class ReportQueue {
  private readonly waiting = new Map<string | number, [Incident, IncidentOrigin]>();
  /** Open incidents for which the firewall has taken a block. */
  private readonly blocked = new Set<string>();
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
    // With an enforcer a backlog can build up, and then only the latest update of each incident is worth acting on.
    const replaceable = this.options.enforcer && incident.state === "update";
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
    if (this.failed || !this.options.enforcer) await this.working;
  }

  private async work(): Promise<void> {
    for (const [key, [incident, origin]] of this.waiting) {
      this.waiting.delete(key);
      const report = await this.respond(incident, origin);
      this.totals.incidents += Number(incident.state === "open");
      // A fleet's collector may hear the end of an incident that opened before it started.
      const change = { open: 1, update: 0, closed: -1 }[incident.state];
      this.totals.openIncidents = Math.max(0, this.totals.openIncidents + change);
      if (incident.state === "closed") this.blocked.delete(incident.id);
      this.options.onReport(report);
    }
    this.working = undefined;
  }

  private async respond(incident: Incident, origin: IncidentOrigin): Promise<IncidentReport> {
    const { recorded = this.options.recorded, seenBy } = origin;
    const { blockUnproven, protections: watch } = this.options;
    const enforcer = recorded ? undefined : this.enforcerFor(incident);
    const standing = enforcer?.standing.bind(enforcer);
    // A recording gives the same result on any machine, whatever that machine's own gateway is.
    const concernsHost = enforcer !== undefined || (!recorded && isSinceStart(incident.end));
    // Looking at the host costs several programs' start-up, so it is skipped when no source could be blocked.
    const hasCandidate = decideBlocks(incident, { protections: [], blockUnproven, standing }).block.length > 0;
    const age = enforcer ? PROTECTION_AGE_MS.blocking : PROTECTION_AGE_MS.reporting;
    const protections = concernsHost && hasCandidate ? await watch.current(age) : watch.named;
    const { block, spared } = decideBlocks(incident, { protections, blockUnproven, standing });
    return {
      incident: { ...incident, sources: incident.sources.slice(0, REPORTED_SOURCES) },
      block,
      spared: spared.slice(0, REPORTED_SOURCES),
      enforced: enforcer !== undefined && block.length > 0 && (await this.enforce(enforcer, incident, block)),
      filter: suggestFilter(incident),
      ...(seenBy && { seenBy }),
    };
  }

  /** Old traffic, such as a recording sent down a pipe, says nothing of who holds an address now. */
  private enforcerFor({ id, end, state }: Incident): Enforcer | undefined {
    const { enforcer, onNotice } = this.options;
    if (!enforcer || isPresent(end) || this.blocked.has(id)) return enforcer;
    if (state === "open" && !this.toldOfRecording) {
      this.toldOfRecording = true;
      onNotice?.(
        "Traffic that is not happening now never changes the firewall; the output shows what would be blocked.",
      );
    }
    return undefined;
  }

  private async enforce(enforcer: Enforcer, incident: Incident, addresses: readonly string[]): Promise<boolean> {
    const { id: incidentId, end, kind, target, state } = incident;
    if (state === "closed") return this.blocked.has(incidentId);
    // Counted from the latest evidence, so each update extends the block for as long as the attack lasts.
    const expires = Math.ceil(end / 1000 + this.options.blockSeconds * 1000);
    const fields = { origin: "detector", reason: `${kindTitle(kind)} against ${target}`, incidentId, expires };
    const taken = await enforcer.block(addresses.map((address) => ({ address, ...fields })));
    if (taken && addresses.some((address) => enforcer.standing(address) === "blocked")) this.blocked.add(incidentId);
    return this.blocked.has(incidentId);
  }
}
