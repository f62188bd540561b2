import type { Network } from "../../core/address.ts";
import type { Block } from "./block.ts";
import type { Service } from "./service.ts";

/** Stands for the table in the status of a process whose blocks go to a fleet. No real table can have this name. */
export const SHARED_TABLE = "fleet";

export interface FirewallEntry {
  readonly network: Network;
  readonly service?: Service;
  /** The service's target, unless that is any address or this host's own. */
  readonly target?: Network;
  /** Milliseconds since 1970. */
  readonly expires: number;
  readonly block?: Block;
}

export interface FirewallState {
  /** By `keyOf` the block. */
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
  /** Closes the connections that these blocks, which have been applied, cut off. */
  disconnect?(state: FirewallState): Promise<void>;
}
