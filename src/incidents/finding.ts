import { Network } from "../core/address.ts";
import { SECOND } from "../core/time.ts";
import type { FeatureRow, Shape } from "./incident.ts";
import type * as schema from "./schema.ts";

/** A finding as plain data, which can be saved or sent to another machine. */
export type StoredFinding = Shape<typeof schema.StoredFinding>;
export type FoundSource = StoredFinding["sources"][number];
/** Why a source meets the bar for a block, or why it does not. */
export type BlockEvidence = Pick<FoundSource, "grounds" | "doubt">;
export type Explanation = Pick<StoredFinding, "reasons" | "evidence">;

/** One stretch of traffic that a detector judged to be an attack. Incidents are made of these. */
export interface Finding extends Omit<StoredFinding, "target" | keyof Explanation> {
  readonly target: Network;
  /** Called only if this finding comes to speak for its incident. */
  readonly explain: () => Explanation;
}

/** What its sources' weights add up to. */
export function weightOf({ events, packets }: Pick<Finding, "events" | "packets">): number {
  return events ?? packets;
}

/** Rates are taken over no less, so that a few packets at one moment are not a great one. */
const SHORTEST = SECOND / 2;

/** Of packets; undefined for a finding that counts something else. */
export function rateOf(finding: Finding, weight: number): number | undefined {
  return finding.events === undefined ? (weight * SECOND) / Math.max(SHORTEST, finding.end - finding.start) : undefined;
}

/** Who made the finding, and at what rate: each source that takes part, and with no source a crowd that outweighs them. */
export function partsOf(finding: Finding): { source?: string; perSecond?: number }[] {
  const culprits = finding.sources.filter(({ takesPart }) => takesPart);
  const rest = culprits.reduce((sum, { weight }) => sum - weight, weightOf(finding));
  const crowd = culprits.length === 0 || rest > weightOf(finding) / 2 ? [{ address: undefined, weight: rest }] : [];
  return [...culprits, ...crowd].map(({ address, weight }) => ({
    source: address,
    perSecond: rateOf(finding, weight),
  }));
}

export function storeFinding({ target, explain, ...rest }: Finding): StoredFinding {
  return { ...rest, target: `${target}`, ...explain() };
}

export function restoreFinding({ target, reasons, evidence, ...rest }: StoredFinding): Finding {
  return { ...rest, target: Network.parse(target), explain: () => ({ reasons, evidence }) };
}

export function featureRow(profile: string, values: Readonly<Record<string, number>>): FeatureRow {
  return {
    profile,
    features: Object.fromEntries(Object.entries(values).filter(([, value]) => Number.isFinite(value))),
  };
}
