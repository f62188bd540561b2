import type { Incident, IncidentSource } from "../incidents/incident.ts";
import { keyOf } from "./blocking/block.ts";
import { decisionOf, type Outcome } from "./blocking/policy.ts";
import type { IncidentReport } from "./report.ts";

/** An incident can know thousands of sources, but one record names only so many. */
const MOST_NAMED = 100;
/** Every record starts with the busiest, so that each can stand for the incident. */
const ALWAYS_NAMED = 10;
/** A crowd updates all day, so its updates repeat few sources. */
const REPEATED_OF_CROWD = 20;
const LAPSED = "it has been quiet for longer than its block lasts";

interface Entry {
  outcome: Outcome;
  /** What the stream has said of it, in short. */
  told: string;
  /** The firewall has had a block on it for this incident. */
  placed: boolean;
}

/** One record's part of an incident. */
export type Page = Pick<IncidentReport, "incident" | "block" | "spared" | "blockCount" | "placed" | "news">;

function isSame(a: IncidentSource, b: IncidentSource): boolean {
  return (
    a.lastSeen !== undefined &&
    a.lastSeen === b.lastSeen &&
    a.lastLogged === b.lastLogged &&
    a.provedHandshake === b.provedHandshake &&
    a.grounds === b.grounds &&
    a.doubt === b.doubt &&
    a.attacked?.length === b.attacked?.length
  );
}

function summaryOf({ spared, lapsed, placed = [] }: Outcome): string {
  if (spared !== undefined || lapsed) return lapsed ? "lapsed" : "spared";
  return `blocked ${placed.map((block) => `${keyOf(block)} ${block.offences}`).sort()}`;
}

function repeatedOf({ state, sources }: Incident): number {
  return state === "update" && sources[MOST_NAMED]?.takesPart ? REPEATED_OF_CROWD : MOST_NAMED;
}

/** What has been decided and told of each source of one open incident, so that an update deals only with what is new. */
export class SourceLedger {
  private readonly entries = new Map<string, Entry>();
  private judgedUnder = "";
  private hasPlaced = false;

  /** Whether the firewall has been given a block for this incident. */
  get enforces(): boolean {
    return this.hasPlaced;
  }

  /** Whether it has done anything since it was last judged. */
  isNew(source: IncidentSource): boolean {
    const known = this.entries.get(source.address)?.outcome.source;
    return !known || !isSame(known, source);
  }

  /** The sources that have changed or will be named again; all of them if the kind or `enforcing` has changed. */
  toJudge(incident: Incident, enforcing: boolean): readonly IncidentSource[] {
    const before = this.judgedUnder;
    this.judgedUnder = `${incident.kind} ${enforcing}`;
    if (this.judgedUnder !== before) return incident.sources;
    const repeated = repeatedOf(incident);
    return incident.sources.filter((source, rank) => rank < repeated || this.isNew(source));
  }

  /** Takes the outcomes of `toJudge`, and gives the records that tell of them, in order. */
  pages(incident: Incident, outcomes: readonly Outcome[]): Page[] {
    const news = new Set(outcomes.flatMap((outcome) => (this.enter(outcome) ? outcome.source.address : [])));
    const [busiest, rest] = [incident.sources.slice(0, ALWAYS_NAMED), incident.sources.slice(ALWAYS_NAMED)];
    const untold = rest.filter(({ address }) => news.has(address));
    const room = MOST_NAMED - ALWAYS_NAMED;
    const repeated = rest.slice(0, repeatedOf(incident) - ALWAYS_NAMED).filter(({ address }) => !news.has(address));
    const own = new Set([...untold.slice(0, room), ...repeated].slice(0, room));
    const blockCount = this.countBlocked();
    const page = (state: Incident["state"], sources: IncidentSource[], told: IncidentSource[]): Page => ({
      ...this.describe({ ...incident, state, sources: [...busiest, ...sources] }),
      blockCount,
      news: told.map(({ address }) => address).filter((address) => news.has(address)),
    });
    const named = rest.filter((source) => own.has(source));
    const main = page(incident.state, named, [...busiest, ...named]);
    const more: Page[] = [];
    for (let at = room; at < untold.length; at += room) {
      const sources = untold.slice(at, at + room);
      more.push(page("update", sources, sources));
    }
    return incident.state === "open" ? [main, ...more] : [...more, main];
  }

  /** Gives whether it is news. That a block has run out is not. */
  private enter(outcome: Outcome): boolean {
    const { told, placed = false } = this.entries.get(outcome.source.address) ?? {};
    const summary = summaryOf(outcome);
    this.hasPlaced ||= outcome.placed !== undefined;
    this.entries.set(outcome.source.address, {
      outcome,
      told: summary,
      placed: placed || outcome.placed !== undefined,
    });
    return told === undefined || (told !== summary && !outcome.lapsed);
  }

  private countBlocked(): number {
    const ranges = new Set<string>();
    for (const { outcome, placed } of this.entries.values()) {
      if (outcome.spared === undefined && (placed || !outcome.lapsed)) ranges.add(outcome.range);
    }
    return ranges.size;
  }

  private describe(incident: Incident): Omit<Page, "blockCount" | "news"> {
    const outcomes = incident.sources.flatMap(({ address }) => {
      const entry = this.entries.get(address);
      if (!entry) return [];
      // The closing record sums the incident up, so it lists blocks that have run out too.
      const counts = !entry.outcome.lapsed || (entry.placed && incident.state === "closed");
      return counts ? entry.outcome : { ...entry.outcome, spared: LAPSED };
    });
    const placed = new Map(outcomes.flatMap(({ placed = [] }) => placed).map((block) => [keyOf(block), block]));
    return { incident, ...decisionOf(outcomes), ...(placed.size > 0 && { placed: [...placed.values()] }) };
  }
}
