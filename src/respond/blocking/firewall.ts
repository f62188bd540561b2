import type { Network } from "../../core/address.ts";
import type { Block } from "./block.ts";

/** Stands for the table in the status of a process whose blocks go to a fleet. No real table can have this name. */
export const SHARED_TABLE = "fleet";

export interface FirewallEntry {
  readonly network: Network;
  /** Milliseconds since 1970. */
  readonly expires: number;
  readonly block?: Block;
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
