import { setTimeout as sleep } from "node:timers/promises";
import { BoundedMap } from "../../core/bounded-map.ts";
import type { Counters } from "../../core/counters.ts";
import { InputError } from "../../core/errors.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { SECOND } from "../../core/time.ts";
import { kindOf } from "../../detectors/list.ts";
import type { Incident } from "../../incidents/incident.ts";
import { RecurringFault } from "../recurring-fault.ts";
import { MOST_OPEN_INCIDENTS } from "../report.ts";
import type { Store } from "../store/store.ts";
import {
  type Announcement,
  addAnnouncements,
  isInForce,
  keyOf,
  readAnnouncements,
  runningSpeaker,
} from "./announcements.ts";
import { describeRule, flowspecFor, objectionTo, type UpstreamRule } from "./rule.ts";
import {
  parseBitRate,
  parseMostRules,
  parseUpstreamTime,
  UPSTREAM_DEFAULTS,
  type UpstreamSettings,
} from "./settings.ts";
import { Speaker } from "./speaker.ts";
import type { UpstreamStatus } from "./status.ts";

const STEP_MS = 500;
const RETRY_MS = 5000;

/** Turns large floods into announcements, and keeps a BGP speaker equal to the store's. */
export class Upstream {
  private readonly limits: Omit<UpstreamStatus, "peers" | "held">;
  private readonly above: number;
  private readonly faults: RecurringFault;
  private readonly held = new Map<string, UpstreamRule>();
  /** By open incident: what was last done about it, in words. */
  private readonly outcomes = new BoundedMap<string, readonly string[]>(MOST_OPEN_INCIDENTS);
  private readonly stopping = new AbortController();
  private known: readonly Announcement[] = [];
  private speaker?: Speaker;
  private working?: Promise<void>;
  private refusals = 0;

  constructor(
    private readonly store: Store,
    private readonly settings: UpstreamSettings & { home?: readonly string[] },
    private readonly run: RunOptions,
  ) {
    const { home = [] } = settings;
    if (home.length === 0)
      throw new InputError("--upstream announces only for your own addresses; name them with --home");
    if (home.some((range) => /\/0+$/.test(range.trim())))
      throw new InputError("--upstream needs a --home narrower than /0");
    const other = runningSpeaker(store);
    if (other && other.pid !== process.pid) {
      throw new InputError(`process ${other.pid} already speaks BGP for ${store.database.path}; stop it first`);
    }
    this.limits = {
      home,
      most: parseMostRules(settings.upstreamMax ?? UPSTREAM_DEFAULTS.most),
      seconds: parseUpstreamTime(settings.upstreamTime ?? UPSTREAM_DEFAULTS.time),
      limit: parseBitRate(settings.upstreamLimit ?? UPSTREAM_DEFAULTS.limit),
    };
    this.above = parseBitRate(settings.upstreamAbove ?? UPSTREAM_DEFAULTS.above);
    this.faults = new RecurringFault("pass floods upstream", run.onNotice);
  }

  /** Absent until it has started. */
  get status(): UpstreamStatus | undefined {
    return this.working && { ...this.limits, peers: [...(this.speaker?.peers ?? [])], held: [...this.held.keys()] };
  }

  get counters(): Counters {
    const bgpSessionsDown = (this.settings.bgpPeer?.length ?? 0) - (this.speaker?.peers.size ?? 0);
    return {
      ...{ upstreamRules: this.held.size, upstreamRefusals: this.refusals, upstreamFailures: this.faults.count },
      bgpSessionsDown: this.stopping.signal.aborted ? 0 : bgpSessionsDown,
    };
  }

  async start(): Promise<void> {
    const starting = Speaker.start(this.settings, this.run);
    this.working = starting.then(
      (speaker) => this.work(speaker),
      () => {},
    );
    await starting;
  }

  /** Gives what has been done about the incident, in words. Only traffic that is `happening` leads to a rule. */
  take(incident: Incident, happening: boolean): readonly string[] | undefined {
    const { id, state } = incident;
    const earlier = this.outcomes.get(id);
    if (state === "closed") this.outcomes.delete(id);
    if (state === "closed" || !happening || !this.callsForRule(incident) || this.expiryOf(incident) <= Date.now())
      return earlier;
    try {
      const lines = this.announce(incident).map(({ rule }) => describeRule(rule));
      this.outcomes.set(id, lines.length > 0 ? lines : ["Withdrawn by an operator"]);
    } catch (error) {
      const { message } = error as Error;
      if (earlier) return earlier;
      this.refusals++;
      this.run.onNotice?.(`The flood on ${incident.target} is not passed upstream: ${message}.`);
      this.outcomes.set(id, [`Not announced: ${message}`]);
    }
    return this.outcomes.get(id);
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.working;
  }

  private callsForRule({ kind, bytes, start, end }: Incident): boolean {
    const bitsPerSecond = (8 * bytes * SECOND) / Math.max(SECOND, end - start);
    return this.settings.upstream !== "manual" && kindOf(kind)?.match !== undefined && bitsPerSecond >= this.above;
  }

  /** From the evidence, since a long window reports a flood again well after it has ended. */
  private expiryOf({ end }: Incident): number {
    return Math.round(end / 1000) + this.limits.seconds * 1000;
  }

  private announce(incident: Incident): Announcement[] {
    const { limits } = this;
    const blackhole: UpstreamRule = { type: "blackhole", destination: incident.target };
    const rules = this.settings.upstream === "blackhole" ? [blackhole] : flowspecFor(incident, limits.limit);
    const expires = this.expiryOf(incident);
    return addAnnouncements(this.store, rules, { origin: "detector", incidentId: incident.id, expires }, limits);
  }

  private async work(first: Speaker): Promise<void> {
    const { signal } = this.stopping;
    for (this.speaker = first; !signal.aborted; ) {
      try {
        this.speaker ??= await Speaker.start(this.settings, this.run);
        await this.reconcile(this.speaker);
        this.faults.succeeded();
      } catch (error) {
        this.faults.failed(error);
        // What the speaker holds is now in doubt, and a rule that stays is worse than one that is sent again.
        await this.dropSpeaker();
      }
      await sleep(this.speaker ? STEP_MS : RETRY_MS, undefined, { signal }).catch(() => {});
    }
    await this.dropSpeaker();
  }

  private async dropSpeaker(): Promise<void> {
    await this.speaker?.stop();
    this.speaker = undefined;
    this.held.clear();
  }

  /** The home networks and the limit are applied again, since others can write to the store. */
  private wanted(): Map<string, UpstreamRule> {
    try {
      this.known = readAnnouncements(this.store);
    } catch {
      // The recorder tells of a failing store. The rules that are known still run out.
    }
    const permitted = this.known.filter((one) => isInForce(one) && !objectionTo(one.rule, this.limits.home));
    return new Map([...new Map(permitted.map((one) => [keyOf(one), one.rule]))].slice(0, this.limits.most));
  }

  private async reconcile(speaker: Speaker): Promise<void> {
    if (!speaker.running) throw new Error("gobgpd has ended");
    const wanted = this.wanted();
    speaker.keepAlive();
    for (const [key, rule] of this.held) {
      if (wanted.has(key)) continue;
      await speaker.change("del", rule);
      speaker.keepAlive();
      this.held.delete(key);
      this.run.onNotice?.(`Withdrew the rule on ${key}.`);
    }
    for (const [key, rule] of wanted) {
      const present = this.held.get(key);
      if (present && describeRule(present) === describeRule(rule)) continue;
      await speaker.change("add", rule);
      speaker.keepAlive();
      this.held.set(key, rule);
      const lead = speaker.peers.size > 0 ? "Announced" : "To be announced once a BGP session is up";
      this.run.onNotice?.(`${lead}. ${describeRule(rule)}.`);
    }
  }
}
