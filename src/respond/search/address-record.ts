import { Network } from "../../core/address.ts";
import type { Block } from "../blocking/block.ts";
import { type IgnoreRule, ignoreRules } from "../silence/ignore-rules.ts";
import type { Store } from "../store/store.ts";
import { findIncidents } from "./find-incidents.ts";

/** All that a store knows of an address or range. */
export interface AddressRecord {
  readonly address: string;
  readonly asSource: ReturnType<typeof findIncidents>;
  readonly asTarget: ReturnType<typeof findIncidents>;
  /** Those that cover any of it, ended ones too; newest first. */
  readonly blocks: readonly Block[];
  /** Those in force that name any of it. */
  readonly rules: readonly IgnoreRule[];
}

/** `limit` bounds each list of incidents. */
export function lookUpAddress(store: Store, text: string, { limit }: { limit?: number } = {}): AddressRecord {
  const range = Network.parse(text);
  const address = `${range}`;
  return {
    address,
    asSource: findIncidents(store, { source: address, limit }),
    asTarget: findIncidents(store, { target: address, limit }),
    blocks: store.blocksOver(range),
    rules: ignoreRules(store).filter(({ source = [], target = [] }) =>
      [...source, ...target].some((named) => Network.parse(named).overlaps(range)),
    ),
  };
}
