import { ADDRESS_WORDS, formatAddress, hashAddress, isIpv4, Network } from "../../core/address.ts";
import { countOf } from "../../core/format-count.ts";
import type { Finding, FoundSource } from "../../incidents/finding.ts";
import { DESTINATION, Protocol, SOURCE } from "../../input/packets/packet.ts";
import { addressesAt, FLOW_FIELDS, Flow, type FlowRecords, Side, Stat, State } from "../../traffic/meter/record.ts";
import { serviceOf } from "../../traffic/services.ts";
import type { DistinctCount } from "../../traffic/windows/sketches.ts";
import type { FlaggedFlow, FlowScorer } from "./flow-scorer.ts";

const MOST_SOURCES = 256;
/** A server answers a real dialogue at least this often, but hardly answers segments forged onto a client's connection. */
const MOST_PACKETS_PER_REPLY = 16;

/** Where a flow's attacker and target are in its record. */
export interface Ends {
  readonly source: number;
  readonly target: number;
  readonly sourcePort: number;
  readonly targetPort: number;
  /** The side that the attacker sent. */
  readonly sent: number;
}

/** The initiator attacks, unless it sent nothing: then it is the victim of answers that it never asked for. */
export function endsOf({ fields }: FlowRecords, at: number): Ends {
  const first = addressesAt(at) + SOURCE;
  const second = addressesAt(at) + DESTINATION;
  const firstPort = fields[at + Flow.sourcePort];
  const secondPort = fields[at + Flow.destinationPort];
  return fields[at + Flow.forward + Side.lengths + Stat.count] !== 0
    ? { source: first, target: second, sourcePort: firstPort, targetPort: secondPort, sent: at + Flow.forward }
    : { source: second, target: first, sourcePort: secondPort, targetPort: firstPort, sent: at + Flow.backward };
}

/** Finds the value, if any, that most of the weight has (Boyer and Moore's vote). */
class Majority {
  leader = 0;
  private lead = 0;
  private total = 0;

  add(value: number, weight: number): void {
    this.total += weight;
    this.lead += value === this.leader ? weight : -weight;
    if (this.lead >= 0) return;
    this.leader = value;
    this.lead = -this.lead;
  }

  /** The lead is a lower bound of the leader's weight. */
  get winner(): number | undefined {
    return this.lead > this.total / 2 ? this.leader : undefined;
  }
}

interface Source {
  address: string;
  packets: number;
  provedPackets: number;
}

/** The flows of one class against one target that were flagged together. */
export class FlowGroup {
  private readonly totals = { start: Infinity, end: -Infinity, conversations: 0, packets: 0, bytes: 0 };
  /** By IPv4 address as a number, or by IPv6 range. */
  private readonly sources = new Map<number | string, Source>();
  private readonly protocols = new Majority();
  private readonly sourcePorts = new Majority();
  private readonly targetPorts = new Majority();
  private strongest = { score: -1, record: new Float64Array() };

  constructor(
    readonly kind: string,
    readonly target: Network,
    private readonly scorer: FlowScorer,
    /** Shared with the earlier groups of this class and target. */
    private readonly distinctSources: DistinctCount,
  ) {}

  add({ fields, words }: FlowRecords, { at, score }: FlaggedFlow, ends: Ends): void {
    const { totals } = this;
    // A flow record may lack its counts.
    const packets = fields[ends.sent + Side.lengths + Stat.count] || 1;
    totals.start = Math.min(totals.start, fields[at + Flow.start], fields[at + Flow.last]);
    totals.end = Math.max(totals.end, fields[at + Flow.start], fields[at + Flow.last]);
    totals.conversations++;
    totals.packets += packets;
    totals.bytes += fields[ends.sent + Side.ipBytes] || 0;
    this.protocols.add(fields[at + Flow.protocol], packets);
    this.sourcePorts.add(ends.sourcePort, packets);
    this.targetPorts.add(ends.targetPort, packets);
    const replies = fields[at + Flow.backward + Side.lengths + Stat.count];
    const proved = (fields[at + Flow.state] & State.proved) !== 0 && packets <= MOST_PACKETS_PER_REPLY * replies;
    this.addSource(words, ends.source, packets, proved);
    if (score > this.strongest.score) this.strongest = { score, record: fields.slice(at, at + FLOW_FIELDS) };
  }

  /** A key for the one source of all its flows, if there is just one. */
  get soleSource(): string | undefined {
    return this.sources.size === 1 ? `${[...this.sources.keys()][0]}` : undefined;
  }

  finding(target: Network): Finding {
    const { kind, totals, strongest, scorer } = this;
    const protocol = this.protocols.leader;
    const hasPorts = protocol === Protocol.tcp || protocol === Protocol.udp;
    const [sourcePort, targetPort] = hasPorts ? [this.sourcePorts.winner, this.targetPorts.winner] : [];
    const sources = [...this.sources.values()].sort((a, b) => b.packets - a.packets).map(foundSource);
    const flows = countOf(totals.conversations, "flow");
    return {
      kind,
      target,
      protocol,
      sourcePort,
      targetPort,
      sources,
      ...totals,
      score: strongest.score,
      service: serviceOf(kind, protocol, sourcePort, targetPort),
      series: 0,
      sourceCount: sources.length < MOST_SOURCES ? sources.length : this.distinctSources.estimate(),
      model: scorer.name,
      explain: () => ({
        reasons: [...scorer.explain(strongest.record, kind), `${flows} classed as ${kind} together`],
        evidence: scorer.rowOf(strongest.record),
      }),
    };
  }

  /** An IPv6 host can take any address of its /64, so those count as one source. */
  private addSource(words: Int32Array, at: number, packets: number, proved: boolean): void {
    const range = isIpv4(words, at) ? undefined : new Network(words.subarray(at, at + ADDRESS_WORDS), 64);
    const key = range?.toString() ?? words[at + ADDRESS_WORDS - 1];
    this.distinctSources.add(range ? hashAddress(range.words, 0, 0) : hashAddress(words, at, 0));
    const known = this.sources.get(key);
    // Forged sources are endless, so half the room is kept for those that proved their address.
    if (!known && this.sources.size >= (proved ? 2 : 1) * MOST_SOURCES) return;
    const address = formatAddress(words, at);
    const source = known ?? { address, packets: 0, provedPackets: 0 };
    this.sources.set(key, source);
    if (source.address !== address) source.address = `${key}`;
    source.packets += packets;
    if (proved) source.provedPackets += packets;
  }
}

function foundSource({ address, packets, provedPackets }: Source): FoundSource {
  return { address, weight: packets, provedHandshake: provedPackets >= packets / 2, takesPart: true };
}
