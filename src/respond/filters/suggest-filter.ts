import { kindOf } from "../../detectors/list.ts";
import type { Incident } from "../../incidents/incident.ts";
import type { SuggestedFilter } from "../report.ts";
import { bpfFilter } from "./bpf-filter.ts";
import { nftablesFilter, nftablesFragmentFilter } from "./nftables-filter.ts";

/** A match on target, protocol and port for the kinds of attack whose source addresses cannot be trusted. */
export function suggestFilter(incident: Incident): SuggestedFilter | undefined {
  const match = kindOf(incident.kind)?.match?.(incident);
  const name = `weir_${incident.id.replace(/\W/g, "").slice(0, 8)}`;
  return (
    match && {
      nftables: nftablesFilter(match, name),
      bpf: bpfFilter(match),
      ...(match.fragments && { nftablesFragments: nftablesFragmentFilter(match) }),
    }
  );
}
