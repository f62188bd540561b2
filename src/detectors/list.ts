import type { Kind } from "../incidents/kind.ts";
import { BEACON } from "./beacon/definition.ts";
import type { DetectorDefinition } from "./detector.ts";
import { DNS_TUNNEL } from "./dns-tunnel/definition.ts";
import { FLOWS } from "./flows/definition.ts";
import { GENERATED_DOMAINS } from "./generated-domains/definition.ts";
import { GUESSING } from "./guessing/definition.ts";
import { ICMP_TUNNEL } from "./icmp-tunnel/definition.ts";
import { LISTED } from "./listed/definition.ts";
import { PHISHING_VISITS } from "./phishing-visits/definition.ts";
import { SCANS } from "./scans/definition.ts";
import { WEB_ATTACK } from "./web-attack/definition.ts";
import { WEB_SCAN } from "./web-scan/definition.ts";
import { WINDOWS } from "./windows/definition.ts";

const LIST = [
  WINDOWS,
  FLOWS,
  GUESSING,
  SCANS,
  WEB_ATTACK,
  WEB_SCAN,
  DNS_TUNNEL,
  ICMP_TUNNEL,
  GENERATED_DOMAINS,
  BEACON,
  PHISHING_VISITS,
  LISTED,
] as const;

type KindsOf<Definition> = Definition extends DetectorDefinition ? keyof Definition["kinds"] : never;
export type AttackKind = KindsOf<(typeof LIST)[number]>;

export const DETECTORS: readonly DetectorDefinition[] = LIST;

const KINDS = new Map<string, Kind>(DETECTORS.flatMap(({ kinds }) => Object.entries(kinds)));

export const ATTACK_KINDS = [...KINDS.keys()] as readonly AttackKind[];

/** Undefined for a class of a user's own model. */
export function kindOf(name: string): Kind | undefined {
  return KINDS.get(name);
}
