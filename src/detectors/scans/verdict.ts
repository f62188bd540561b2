import { countOf } from "../../core/format-count.ts";
import { formatDuration } from "../../core/time.ts";
import type { BlockEvidence } from "../../incidents/finding.ts";
import { percent } from "../compromise/statistics.ts";
import type { ScanFeatures } from "./features.ts";

/** More ports than any monitor checks on one host. A monitor may well check every host of a subnet. */
const LEAST_TO_BLOCK = { ports: 40, hosts: 100, failingShare: 0.7 };

const tried = (row: ScanFeatures): string =>
  `about ${countOf(row.targets_1d, row.is_sweep ? "different host" : "different port")}`;

/** Anyone can forge probes in the name of a real client, so one that also uses the target is spared. */
export function blockEvidenceOf(row: ScanFeatures, isKnown: boolean): BlockEvidence {
  if (isKnown || row.served_per_target > 0) return { doubt: "it also uses the target, and the probes may be forged" };
  const enough = row.targets_1d >= LEAST_TO_BLOCK[row.is_sweep ? "hosts" : "ports"];
  if (!enough || row.silent_share > 1 - LEAST_TO_BLOCK.failingShare) return { doubt: "a monitor may try as much" };
  return { grounds: `${tried(row)} tried, and the open ones dropped unused` };
}

export function reasonsFor(row: ScanFeatures): string[] {
  const ignored = 1 - row.refused_share - row.half_open_share - row.silent_share;
  return [
    `${tried(row)} in ${formatDuration(row.seconds_between_targets * row.targets_1d)}`,
    row.refused_share >= 0.25 && `${percent(row.refused_share)} of the tries are refused`,
    ignored >= 0.25 && `${percent(ignored)} of the tries get no answer`,
    row.half_open_share > 0 && "handshakes with open ports are left unfinished",
    row.same_port_share >= 0.5 && "most tries come from one port",
  ].filter((reason) => typeof reason === "string");
}
