import { resolve } from "node:path";
import { shellWord } from "../core/shell-word.ts";
import { countSampled } from "../respond/evidence/samples.ts";
import type { IncidentReport } from "../respond/report.ts";
import type { Store } from "../respond/store/store.ts";
import { listUpstream } from "../respond/upstream/manage-upstream.ts";
import type { IncidentView } from "./api.ts";

/** A stored incident's packets, and what routers were asked to do about it. */
export function viewExtras(
  { incident, files, upstream: outcome = [] }: IncidentReport,
  store: Store,
): Pick<IncidentView, "evidence" | "upstream"> {
  const { id } = incident;
  const rules = listUpstream(store, { incidentId: id });
  const ending = (files ?? [".pcap"]).some((file) => /cap(ng)?\b/i.test(file)) ? "pcap" : "csv";
  const words = [
    id,
    ...(files ? [] : ["CAPTURE"]),
    "-o",
    `weir-${id}.${ending}`,
    "--store",
    resolve(store.database.path),
  ];
  return {
    evidence: { packets: countSampled(store, id), command: `weir incidents extract ${words.map(shellWord).join(" ")}` },
    ...(rules.length + outcome.length > 0 && { upstream: { rules, outcome } }),
  };
}
