import { Recent } from "../../core/recent.ts";
import type { Finding } from "../../incidents/finding.ts";

/** A model that is wrong on one flow in a thousand would otherwise raise an incident for each. */
const ENOUGH_FLOWS = 3;
const CERTAIN_SCORE = 0.9;

interface Evidence {
  readonly held: Finding[];
  flows: number;
  enough: boolean;
}

/** Holds back the findings of a class and target until they are several, or one of them is all but certain. */
export class EvidenceGate {
  private readonly evidence: Recent<Evidence>;

  constructor(memory: number) {
    this.evidence = new Recent<Evidence>(memory, () => ({ held: [], flows: 0, enough: false }));
  }

  get evicted(): number {
    return this.evidence.evicted;
  }

  /** The findings to report now: none, or this one after any that were held. */
  pass(finding: Finding, now: number): Finding[] {
    const evidence = this.evidence.get(`${finding.kind} ${finding.target}`, now);
    evidence.held.push(finding);
    evidence.flows += finding.conversations;
    // A range is a sweep, which takes many flows to show.
    const sweep = finding.target.prefixBits < 128;
    evidence.enough ||= sweep || evidence.flows >= ENOUGH_FLOWS || finding.score >= CERTAIN_SCORE;
    return evidence.enough ? evidence.held.splice(0) : [];
  }
}
