import { ADDRESS_WORDS, formatAddress, isMulticast, Network } from "../../core/address.ts";
import { Recent } from "../../core/recent.ts";
import type { Finding } from "../../incidents/finding.ts";
import type { FlowRecords } from "../../traffic/meter/record.ts";
import { DistinctCount } from "../../traffic/windows/sketches.ts";
import { EvidenceGate } from "./evidence-gate.ts";
import { endsOf, FlowGroup } from "./flow-group.ts";
import type { FlowScorer } from "./flow-scorer.ts";
import { Sweeps } from "./sweeps.ts";

/** Turns batches of flows into findings. What it learns of a target or a source lasts for `memory` microseconds. */
export class FlowFindings {
  private readonly gate: EvidenceGate;
  private readonly sweeps: Sweeps;
  private readonly sourceCounts: Recent<DistinctCount>;

  constructor(memory: number) {
    this.gate = new EvidenceGate(memory);
    this.sweeps = new Sweeps(memory);
    this.sourceCounts = new Recent(memory, () => new DistinctCount());
  }

  get evicted(): number {
    return this.gate.evicted + this.sweeps.evicted + this.sourceCounts.evicted;
  }

  /** The findings to report now, given the first `count` flows of `batch`. */
  find(scorer: FlowScorer, batch: FlowRecords, count: number, now: number): Finding[] {
    const groups = this.groupFlagged(scorer, batch, count, now);
    const targets = this.sweeps.targetsOf(groups, now);
    return groups.flatMap((group, at) => this.gate.pass(group.finding(targets[at]), now));
  }

  private groupFlagged(scorer: FlowScorer, batch: FlowRecords, count: number, now: number): FlowGroup[] {
    const { words } = batch;
    const groups = new Map<string, FlowGroup>();
    const groupOf = (kind: string, target: number): FlowGroup => {
      const key = `${formatAddress(words, target)} ${kind}`;
      let group = groups.get(key);
      if (!group) {
        const host = new Network(words.subarray(target, target + ADDRESS_WORDS), 128);
        group = new FlowGroup(kind, host, scorer, this.sourceCounts.get(key, now));
        groups.set(key, group);
      }
      return group;
    };
    let last: FlowGroup | undefined;
    for (const flow of scorer.flag(batch, count)) {
      const ends = endsOf(batch, flow.at);
      if (isMulticast(words, ends.target)) continue;
      // In a flood nearly every flow joins the group of the one before, and needs no key.
      if (last?.kind !== flow.kind || !last.target.contains(words, ends.target)) last = groupOf(flow.kind, ends.target);
      last.add(batch, flow, ends);
    }
    return [...groups.values()];
  }
}
