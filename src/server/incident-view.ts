import { Network } from "../core/address.ts";
import type { IncidentSource } from "../incidents/incident.ts";
import { isActive } from "../respond/blocking/block.ts";
import { rangeToBlock } from "../respond/blocking/policy.ts";
import { describeService } from "../respond/blocking/service.ts";
import { describeIncident } from "../respond/describe.ts";
import type { IncidentReport } from "../respond/report.ts";
import type { Store } from "../respond/store/store.ts";
import type { IncidentView, SourceView } from "./api.ts";

const SHOWN_SOURCES = 6;
/** Longer than any detector keeps an incident open without new evidence. */
export const LONGEST_QUIET_MS = 300_000;

/** What is known of the present. An uploaded capture has none. */
interface Present {
  readonly store: Store;
  readonly watched: boolean;
}

function viewSource(source: IncidentSource, report: IncidentReport, store?: Store): SourceView {
  const { address, share, takesPart } = source;
  const range = rangeToBlock(Network.parse(address));
  const spared = report.spared.find((other) => other.address === address);
  const chosen = !spared && report.block.includes(range);
  // A block on some other service is no outcome of this incident.
  const blocks = (store?.blocksOn([range]) ?? []).filter(({ service }) => chosen || !service);
  const inForce = blocks.filter((block) => isActive(block));
  const view = (outcome: string): SourceView => ({
    address,
    share,
    outcome,
    grounds: chosen ? source.grounds : undefined,
  });
  // A protected address passes even inside a blocked range.
  const mayPass = spared && range !== address;
  if (inForce.length > 0 && !mayPass) {
    const services = inForce.map(({ service }) => service && describeService(service));
    return {
      ...view(services.includes(undefined) ? "Blocked" : `Blocked from ${services.join(", ")}`),
      blockedAs: range,
    };
  }
  if (spared) return view(`Not blocked: ${spared.reason}`);
  if (!chosen) return view(takesPart ? "Not blocked" : "Not blocked: no sign of attack on its own");
  if (blocks.some(({ lifted }) => lifted !== undefined)) return view("Block removed");
  return view(report.enforced ? "Block expired" : "Would block");
}

function stateOf({ incident }: IncidentReport, present?: Present): IncidentView["state"] {
  if (incident.state === "closed") return "closed";
  return present?.watched && Date.now() - incident.end / 1000 < LONGEST_QUIET_MS ? "open" : "unfinished";
}

export function viewIncident(report: IncidentReport, present?: Present): IncidentView {
  const { incident, block, enforced, filter, seenBy = [] } = report;
  const { kind, target, rate, score, details } = describeIncident(report);
  return {
    id: incident.id,
    state: stateOf(report, present),
    start: incident.start / 1000,
    end: incident.end / 1000,
    kind,
    target,
    rate,
    score,
    size: new Map(details).get("Size")?.[0] ?? "",
    reasons: incident.reasons,
    sources: incident.sources.slice(0, SHOWN_SOURCES).map((source) => viewSource(source, report, present?.store)),
    sourceCount: Math.max(Math.round(incident.sourceCount), incident.sources.length),
    blockCount: report.blockCount ?? block.length,
    enforced,
    filter,
    seenBy,
    model: incident.model,
  };
}
