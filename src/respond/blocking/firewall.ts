import type { Network } from "../../core/address.ts";

export interface FirewallEntry {
  readonly network: Network;
  /** Milliseconds since 1970. */
  readonly expires: number;
}

export interface FirewallState {
  /** By the range's text. */
  readonly blocked: ReadonlyMap<string, FirewallEntry>;
  /** Let through even when a blocked range holds them. */
  readonly spared: readonly Network[];
}

/** Where blocks take effect. */
export interface Firewall {
  /** Makes the firewall hold exactly `state`, all at once or not at all. Calls must not overlap. */
  apply(state: FirewallState): Promise<void>;
  /** Reads the firewall back. If it no longer holds what was applied, gives false, and the next `apply` restores it. */
  verify(): Promise<boolean>;
}
