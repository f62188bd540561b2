import type { Incident } from "./incident.ts";
import type { Match } from "./match.ts";

/** Descriptions and priorities of Suricata's stock classes, which dashboards group by. */
export const CATEGORIES = {
  denial: { category: "Attempted Denial of Service", severity: 2 },
  scan: { category: "Detection of a Network Scan", severity: 3 },
  login: { category: "Attempted User Privilege Gain", severity: 1 },
  web: { category: "Web Application Attack", severity: 1 },
  other: { category: "Misc Attack", severity: 2 },
} as const;

/** All that the rest of Weir needs to know of one kind of attack. Its detector states it. */
export interface Kind {
  readonly title: string;
  /** Like "SSH guessing", where the service is known. */
  readonly serviceTitle?: (service: string) => string;
  /** EVE's signature id, in the range set aside for local rules. Users' alert rules name it, so it never changes. */
  readonly signature: number;
  readonly category: string;
  readonly severity: number;
  /** Kinds of one family shade into each other, so against one target they are one attack. */
  readonly family: string;
  /** What an incident's `events` counts, such as "failed login". */
  readonly event?: string;
  /** Its source is the host that is affected, which is never blocked. */
  readonly affectsSource?: boolean;
  /** Either end may be the one that is harmed, and neither is ever blocked. */
  readonly concernsBothEnds?: boolean;
  /** For a kind whose sources may be forged: the traffic to drop in place of blocking them. */
  readonly match?: (incident: Incident) => Match;
}
