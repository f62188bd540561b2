import type { Network } from "../core/address.ts";
import type { IncidentSource } from "./incident.ts";

export interface FoundSource extends Pick<IncidentSource, "address" | "provedHandshake" | "takesPart"> {
  readonly packets: number;
}

/** One stretch of traffic that a model judged to be an attack. Incidents are made of these. */
export interface Finding {
  readonly kind: string;
  readonly score: number;
  readonly target: Network;
  readonly protocol: number;
  readonly service?: string;
  readonly targetPort?: number;
  readonly sourcePort?: number;
  /**
   * Findings of one series never count the same packet twice; those of different series may. A lower series is the
   * more exact account.
   */
  readonly series: number;
  readonly start: number;
  readonly end: number;
  readonly conversations: number;
  readonly packets: number;
  readonly bytes: number;
  /** Busiest first; never empty. */
  readonly sources: readonly FoundSource[];
  readonly sourceCount: number;
  /** Its source acts together with many others. */
  readonly concerted?: boolean;
  /** How far behind the tracker's clock it was found, by a sensor that is late. */
  readonly lag?: number;
  /** Called only if this finding comes to speak for its incident. */
  readonly explain: () => readonly string[];
}
