import { Network } from "../../core/address.ts";
import { featureRow } from "../../incidents/finding.ts";
import { DESTINATION, Protocol } from "../../input/packets/packet.ts";
import type { EndedConversation } from "../../traffic/conversations/ended-conversation.ts";
import { Span } from "../../traffic/history/history-table.ts";
import { Probe, type ProbeHistory, ProbeMark } from "../../traffic/history/probe-history.ts";
import { serviceOf } from "../../traffic/services.ts";
import type { Detector, DetectorContext } from "../detector.ts";
import { type JudgedRow, RowModel } from "../row-model.ts";
import { SCANS_PROFILE, type ScanFeatures, scanFeatures } from "./features.ts";
import { blockEvidenceOf, reasonsFor } from "./verdict.ts";

/** Before this many ports or hosts there is nothing to judge. */
const LEAST_TARGETS = 8;
/** Coarser than any window, since a subnet's record holds only a part of a sweep. */
const SERIES = { "port-scan": 40, "host-sweep": 41 };
/** This is also a flood on random ports, so unless there is a source to prove, the windows name it. */
const FLOOD = { ports: 2000, perSecond: 4000 };
const SUBNET_BITS = 120;

interface Suspect extends JudgedRow {
  readonly slot: number;
  readonly port: number;
  readonly addresses: Int32Array;
  readonly features: ScanFeatures;
}

/** At each tick, scores the records that have gained a port or a host. */
export class ScanDetector implements Detector {
  readonly needs = ["conversation"] as const;
  private readonly history: ProbeHistory;
  private readonly model: RowModel;
  /** By slot, the addresses of a probe. */
  private readonly grown = new Map<number, Int32Array>();

  constructor(private readonly context: DetectorContext) {
    this.history = context.history.probes;
    this.model = new RowModel(SCANS_PROFILE, context);
  }

  get judged(): number {
    return this.model.judged;
  }

  observe({ addresses }: EndedConversation): void {
    this.watch(this.history.hostSlot, addresses);
    this.watch(this.history.subnetSlot, addresses);
  }

  advanceTo(): void {
    if (this.grown.size === 0) return;
    const suspects = [...this.grown]
      .filter(([slot]) => this.isWorthJudging(slot))
      .map(([slot, addresses]) => this.suspectOf(slot, addresses));
    this.grown.clear();
    const scores = this.model.score(suspects);
    for (const [at, suspect] of suspects.entries())
      if (scores[at] >= this.model.threshold) this.report(suspect, scores[at]);
  }

  private watch(slot: number, addresses: Int32Array): void {
    if (this.isWorthJudging(slot) && !this.grown.has(slot)) this.grown.set(slot, addresses.slice());
  }

  private isWorthJudging(slot: number): boolean {
    return this.history.tally(slot, Probe.newTargets, Span.day) >= LEAST_TARGETS;
  }

  private suspectOf(slot: number, addresses: Int32Array): Suspect {
    const { history } = this;
    const key = history.keyOf(slot);
    // A host's record is for every protocol.
    const isSweep = key.protocol !== 0;
    const features = scanFeatures(
      history,
      slot,
      isSweep,
      key.protocol === Protocol.icmp || key.protocol === Protocol.icmpv6,
    );
    return {
      profile: SCANS_PROFILE,
      time: history.mark(slot, ProbeMark.lastNew),
      source: history.sourceOf(slot, addresses),
      target: `${new Network(key.addresses.subarray(DESTINATION), isSweep ? SUBNET_BITS : 128)}`,
      protocol: key.protocol || (features.udp_share > 0.5 ? Protocol.udp : Protocol.tcp),
      ...{ slot, port: key.destinationPort, addresses, features },
    };
  }

  private report({ slot, source, target, protocol, port, addresses, features, time }: Suspect, score: number): void {
    const { history } = this;
    const mark = (which: ProbeMark): number => history.mark(slot, which);
    const kind = features.is_sweep ? "host-sweep" : "port-scan";
    const packets = mark(ProbeMark.packets);
    // A health check that was connecting all along proves nothing about probes in its name.
    const provedHandshake = mark(ProbeMark.proofs) > 0 && mark(ProbeMark.repeatedProofs) < 2;
    if (
      !provedHandshake &&
      features.targets_1d >= FLOOD.ports &&
      features.seconds_between_targets < 1 / FLOOD.perSecond
    )
      return;
    this.context.report({
      kind,
      model: this.model.name,
      score,
      target: Network.parse(target),
      protocol,
      targetPort: port || undefined,
      service: serviceOf(kind, protocol, 0, port),
      series: SERIES[kind],
      start: Math.min(mark(ProbeMark.start), time),
      end: time,
      quiet: history.pauseOf(slot),
      conversations: mark(ProbeMark.probes),
      packets,
      bytes: mark(ProbeMark.bytes),
      sources: [
        {
          address: source,
          weight: packets,
          takesPart: true,
          provedHandshake,
          ...blockEvidenceOf(features, this.context.history.use.knows(addresses, time)),
        },
      ],
      sourceCount: 1,
      explain: () => ({ reasons: reasonsFor(features), evidence: featureRow(SCANS_PROFILE, features) }),
    });
    history.setMark(slot, ProbeMark.reported, 1);
    for (const which of [ProbeMark.probes, ProbeMark.packets, ProbeMark.bytes]) history.setMark(slot, which, 0);
  }
}
