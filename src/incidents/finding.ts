import { Network } from "../core/address.ts";
import type { FeatureRow, Shape } from "./incident.ts";
import type * as schema from "./schema.ts";

/** A finding as plain data, which can be saved or sent to another machine. */
export type StoredFinding = Shape<typeof schema.StoredFinding>;
export type FoundSource = StoredFinding["sources"][number];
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
