import { createHash } from "node:crypto";
import { Network } from "../core/address.ts";
import { SECOND } from "../core/time.ts";
import { coveringNetwork } from "../traffic/windows/sketches.ts";
import { isThisServer } from "./direction.ts";
import type { Finding, FoundSource } from "./finding.ts";
import { restoreFinding, storeFinding, weightOf } from "./finding.ts";
import type { Incident, IncidentSource, Shape } from "./incident.ts";
import { addName } from "./names.ts";
import { type Peak, withPeaksOf } from "./peaks.ts";
import type * as schema from "./schema.ts";
import { MAX_SOURCES, MOST_ATTACKED } from "./schema.ts";

/** A scan that starts this long after the last one ended is another scan. */
export const PAUSE_BETWEEN_SCANS = 30 * SECOND;
/** A finer series gives the incident's size unless it saw less than this share of what a coarser one saw. */
const ENOUGH_COVERAGE = 0.6;
const SHORTEST_SECONDS = 0.001;

type Size = { -readonly [Key in keyof Pick<Finding, keyof typeof schema.Size>]: Finding[Key] };

type Known = Omit<IncidentSource, "address" | "share" | "ordinaryShare">;
type KnownSource = { -readonly [Key in keyof Known]: Known[Key] } & { readonly weightBySeries: number[] };

interface KindVote {
  weight: number;
  strongest: Finding;
}

export type StoredIncident = Shape<typeof schema.StoredIncident>;

const strengthOf = (finding: Finding): number => finding.score * weightOf(finding);

/** One detector may have seen one address of an IPv6 source, and another several. */
const ownerOf = (address: string): string =>
  address.includes(":") ? `${new Network(Network.parse(address).words, 64)}` : address;

/** How near a source is to being blocked. */
enum Suspicion {
  none,
  /** Too little evidence, from an address that may be forged. */
  doubted,
  /** Too little evidence, from a proven address. */
  proved,
  /** Enough evidence, from an address that may be forged. */
  unproved,
  /** Enough evidence, from a proven address. */
  complete,
}

function suspicionOf({ takesPart, provedHandshake, doubt }: Omit<FoundSource, "address" | "weight">): Suspicion {
  if (!takesPart) return Suspicion.none;
  if (doubt !== undefined) return provedHandshake ? Suspicion.proved : Suspicion.doubted;
  return provedHandshake ? Suspicion.complete : Suspicion.unproved;
}

/** Gives whether the source has moved on to another service, which needs a block of its own. */
function recordTarget(
  source: KnownSource,
  { target: host, protocol, targetPort: port }: Finding,
  time: number,
): boolean {
  if (isThisServer(host)) source.lastLogged = Math.max(source.lastLogged ?? 0, time);
  const [target, known] = [`${host}`, source.attacked ?? []];
  if (isThisServer(host) || known.length >= MOST_ATTACKED) return false;
  if (known.some((other) => other.target === target && other.protocol === protocol && other.port === port))
    return false;
  source.attacked = [...known, { target, protocol, port }];
  return true;
}

/** The findings of one attack so far, summed up in bounded space. */
export class OpenIncident {
  readonly id: string;
  /** The finding that speaks for the incident: the strongest of the kind with the most evidence. */
  lead: Finding;
  target: Network;
  /** The time of the latest evidence. */
  end: number;
  /** Whether a source that could be blocked has appeared since the last report. */
  hasNewCulprit = false;
  /** Many sources act together in it, so any other that does the same joins them. */
  concerted = false;
  /** The longest wait for more evidence that a finding has asked for. */
  quiet = 0;
  readonly start: number;
  private score = 0;
  private sourceCount = 0;
  private peaks: readonly Peak[] = [];
  private readonly sizes: Size[] = [];
  private readonly votes = new Map<string, KindVote>();
  private readonly sources = new Map<string, KnownSource>();

  private readonly culprits = new Set<string>();
  private readonly names = new Set<string>();
  private ordinaryShares: ReadonlyMap<string, number>;

  constructor(first: Finding) {
    this.ordinaryShares = new Map(first.ordinaryShares as [string, number][] | undefined);
    const identity = [first.kind, first.target, first.sources[0].address, first.protocol, first.start]
      .concat(first.subject ?? [])
      .join(" ");
    this.id = createHash("sha256").update(identity).digest("hex").slice(0, 16);
    this.lead = first;
    this.target = first.target;
    this.start = first.start;
    this.end = first.end;
  }

  static restore({
    lead,
    target,
    sizes,
    votes,
    sources,
    names,
    ordinaryShares,
    ...plain
  }: StoredIncident): OpenIncident {
    const incident = new OpenIncident(restoreFinding({ ...lead, ordinaryShares }));
    Object.assign(incident, plain, { target: Network.parse(target), names: new Set(names) });
    for (const [series, size] of sizes) incident.sizes[series] = { ...size };
    for (const { weight, strongest } of votes) {
      incident.votes.set(strongest.kind, { weight, strongest: restoreFinding(strongest) });
    }
    for (const { address, weightBySeries, ...source } of sources) {
      if (source.takesPart) incident.culprits.add(ownerOf(address));
      incident.sources.set(address, { ...source, weightBySeries: weightBySeries.map((weight) => weight ?? 0) });
    }
    return incident;
  }

  store(): StoredIncident {
    const { id, start, end, hasNewCulprit, concerted, quiet, score, sourceCount } = this;
    return {
      id,
      start,
      end,
      hasNewCulprit,
      concerted,
      quiet,
      score,
      sourceCount,
      target: `${this.target}`,
      names: [...this.names],
      lead: storeFinding(this.lead),
      sizes: [...this.sizes.entries()].filter(([, size]) => size),
      votes: [...this.votes.values()].map(({ weight, strongest }) => ({ weight, strongest: storeFinding(strongest) })),
      sources: [...this.sources].map(([address, source]) => ({ address, ...source })),
      ordinaryShares: [...this.ordinaryShares],
      peaks: this.peaks,
    };
  }

  hasCulprit(address: string): boolean {
    return this.culprits.has(ownerOf(address)) || address === this.lead.sources[0].address;
  }

  /** Whether the finding is only this incident's culprit retrying a port from which it has been blocked. */
  isRetryAfterBlock({ stalled, family, sources, targetPort }: Finding): boolean {
    const samePort = targetPort !== undefined && targetPort === (this.lead.targetPort ?? targetPort);
    return (
      stalled === true &&
      family !== this.lead.family &&
      samePort &&
      this.sources.get(sources[0].address)?.grounds !== undefined
    );
  }

  add(finding: Finding, roomForSources: number): void {
    this.end = Math.max(this.end, finding.end);
    this.peaks = withPeaksOf(finding, this.peaks);
    if (this.isRetryAfterBlock(finding)) {
      this.noteRetries(finding);
      return;
    }
    // A long window that reaches back over a pause holds an earlier scan too.
    if (finding.family === "probe" && !finding.quiet && this.start - finding.start > PAUSE_BETWEEN_SCANS) return;
    this.concerted ||= finding.concerted === true;
    this.quiet = Math.max(this.quiet, finding.quiet ?? 0);
    this.score = Math.max(this.score, finding.score);
    this.sourceCount = Math.max(this.sourceCount, finding.sourceCount);
    if (!isThisServer(finding.target)) {
      this.target = isThisServer(this.target) ? finding.target : coveringNetwork(this.target, finding.target);
    }
    for (const name of finding.names ?? []) addName(this.names, name);
    this.addSize(finding);
    for (const source of finding.sources) this.addSource(source, finding, Math.min(MAX_SOURCES, roomForSources));
    this.vote(finding);
    // A domain's servers and a host's resolvers lie anywhere, so no range stands for them.
    if (finding.subject !== undefined) this.target = this.lead.target;
  }

  report(state: Incident["state"]): Incident {
    const { kind, service, protocol, targetPort, sourcePort, model } = this.lead;
    const size = this.size();
    const sources = this.rankSources(weightOf(size));
    const seconds = Math.max(SHORTEST_SECONDS, (size.end - size.start) / SECOND);
    this.hasNewCulprit = false;
    return {
      id: this.id,
      state,
      kind,
      service,
      target: this.target.toString(),
      protocol,
      targetPort,
      sourcePort,
      ...size,
      sources,
      sourceCount: Math.max(this.sourceCount, sources.filter((source) => source.takesPart).length),
      packetsPerSecond: size.packets / seconds,
      score: this.score,
      model,
      ...(this.names.size > 0 && { names: [...this.names] }),
      peaks: this.peaks,
      ...this.lead.explain(),
    };
  }

  private noteRetries({ sources, end }: Finding): void {
    for (const { address } of sources) {
      const source = this.sources.get(address);
      if (source) source.lastSeen = Math.max(source.lastSeen ?? 0, end);
    }
  }

  private addSize({ series, start, end, conversations, opened, packets, bytes, events }: Finding): void {
    // A conversation that began earlier has been counted, unless this is the first that is known of it.
    const fresh = this.sizes[series] ? (opened ?? conversations) : conversations;
    this.sizes[series] ??= { start, end, conversations: 0, packets: 0, bytes: 0 };
    const size = this.sizes[series];
    size.start = Math.min(size.start, start);
    size.end = Math.max(size.end, end);
    size.conversations += fresh;
    size.packets += packets;
    size.bytes += bytes;
    if (events !== undefined) size.events = (size.events ?? 0) + events;
  }

  private size(): Size {
    const sizes = this.sizes.filter(Boolean);
    const counted = sizes.filter(({ events }) => events !== undefined);
    const finest = (rivals: Size[]): Size => {
      const most = Math.max(...rivals.map(weightOf));
      return rivals.find((size) => weightOf(size) >= ENOUGH_COVERAGE * most) ?? rivals[0];
    };
    return { ...finest(this.lead.events === undefined ? sizes.filter((size) => !counted.includes(size)) : counted) };
  }

  private vote(finding: Finding): void {
    const vote = this.votes.get(finding.kind) ?? { weight: 0, strongest: finding };
    this.votes.set(finding.kind, vote);
    vote.weight += strengthOf(finding);
    if (this.outranks(finding, vote.strongest)) vote.strongest = finding;
    const votes = [...this.votes.values()];
    // What came of requests or logins says more than the shape of their packets does.
    const byOutcome = votes.filter(({ strongest }) => strongest.events !== undefined);
    const heaviest = (byOutcome.length > 0 ? byOutcome : votes).reduce((a, b) => (b.weight > a.weight ? b : a));
    // Scans of single hosts are details of the sweep that they belong to.
    this.lead = (this.votes.get("host-sweep") ?? heaviest).strongest;
  }

  /** A finding that waits for more is made from history, and so speaks for all that its source has done. */
  private outranks(finding: Finding, rival: Finding): boolean {
    const [own, other] = [finding, rival].map((one) =>
      one.quiet ? (this.sources.get(one.sources[0].address)?.weightBySeries[one.series] ?? 0) : strengthOf(one),
    );
    return finding.quiet ? own >= other : own > other;
  }

  private addSource(found: FoundSource, finding: Finding, room: number): void {
    const { series, end } = finding;
    let source = this.sources.get(found.address);
    if (!source) {
      // Forged sources are endless, so half the room is kept for those that take part.
      if (this.sources.size >= (found.takesPart ? room : room / 2)) return;
      source = { weightBySeries: [], provedHandshake: false, takesPart: false };
      this.sources.set(found.address, source);
    }
    source.weightBySeries[series] = (source.weightBySeries[series] ?? 0) + found.weight;
    if (!found.takesPart) return;
    const before = suspicionOf(source);
    if (!source.takesPart) this.culprits.add(ownerOf(found.address));
    source.takesPart = true;
    source.lastSeen = Math.max(source.lastSeen ?? 0, found.lastSeen ?? end);
    // Proof and grounds must come from the same traffic: a flood may forge the address of a real client.
    if (suspicionOf(found) >= before) {
      const { provedHandshake, grounds, doubt } = found;
      Object.assign(source, { provedHandshake, grounds, doubt });
    }
    const moved = suspicionOf(found) === Suspicion.complete && recordTarget(source, finding, found.lastSeen ?? end);
    this.hasNewCulprit ||= moved || suspicionOf(source) > Math.max(before, Suspicion.proved);
  }

  private rankSources(weight: number): IncidentSource[] {
    const series = [...this.sizes.keys()].filter(
      (at) => this.sizes[at] && (this.sizes[at].events === undefined) === (this.lead.events === undefined),
    );
    const weigh = ({ weightBySeries }: KnownSource): number =>
      Math.max(0, ...series.map((at) => weightBySeries[at] ?? 0));
    // Each source is weighed by the series that saw most of it, so together they can exceed any one series.
    const whole = Math.max(
      weight,
      [...this.sources.values()].reduce((sum, source) => sum + weigh(source), 0),
    );
    return [...this.sources]
      .map(([address, source]) => {
        const { weightBySeries: _, ...known } = source;
        return { address, share: weigh(source) / (whole || 1), ...known };
      })
      .sort((a, b) => Number(b.takesPart) - Number(a.takesPart) || b.share - a.share)
      .map((source) => ({
        ...source,
        ordinaryShare: this.ordinaryShares.get(source.address),
      }));
  }
}
