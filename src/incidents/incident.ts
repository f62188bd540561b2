export const ATTACK_KINDS = [
  "syn-flood",
  "ack-flood",
  "udp-flood",
  "icmp-flood",
  "reflection",
  "http-flood",
  "slow-http",
  "port-scan",
  "host-sweep",
  "password-guessing",
] as const;

export type AttackKind = (typeof ATTACK_KINDS)[number];

export interface IncidentSource {
  /** An IPv4 address, or an IPv6 address; several addresses of one /64 appear as that range. */
  readonly address: string;
  /** Its share of the incident's traffic, from 0 to 1. */
  readonly share: number;
  /** It acknowledged the server's own sequence number, so the address is not forged. */
  readonly provedHandshake: boolean;
  /** Its own traffic looks like the attack. False for a bystander who merely used the service meanwhile. */
  readonly takesPart: boolean;
  /** Its share of the target service's ordinary traffic before the attack; absent when too little was seen. */
  readonly ordinaryShare?: number;
}

/** One attack, as it stood at one moment. The same `id` opens once, may update, and closes once. */
export interface Incident {
  readonly id: string;
  readonly state: "open" | "update" | "closed";
  /** An `AttackKind` from the bundled model; a user's model names its own classes. */
  readonly kind: string;
  /** The reflected or attacked service, such as `dns` or `ssh`, where known. */
  readonly service?: string;
  /** Microseconds since 1970, on the traffic's own clock. `end` is the latest evidence so far. */
  readonly start: number;
  readonly end: number;
  /** An address, or for a sweep the range that covers the hosts tried. */
  readonly target: string;
  /** The IP protocol number. */
  readonly protocol: number;
  /** Each port is present only when most of the attack used it. */
  readonly targetPort?: number;
  readonly sourcePort?: number;
  /** The busiest sources, busiest first; never empty. */
  readonly sources: readonly IncidentSource[];
  /** An estimate when large. */
  readonly sourceCount: number;
  readonly conversations: number;
  /** Sent towards the target. */
  readonly packets: number;
  readonly bytes: number;
  readonly packetsPerSecond: number;
  readonly score: number;
  /** Names the model that raised it. */
  readonly model: string;
  readonly reasons: readonly string[];
}
