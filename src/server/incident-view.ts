import { Network } from "../core/address.ts";
import { formatCount } from "../core/format-count.ts";
import type { IncidentSource } from "../incidents/incident.ts";
import { THIS_SERVER } from "../input/messages/message.ts";
import { isActive } from "../respond/blocking/block.ts";
import { rangeToBlock } from "../respond/blocking/policy.ts";
import { PROTECTED_AS } from "../respond/blocking/protections.ts";
import { describeService } from "../respond/blocking/service.ts";
import { defangName, describeIncident, describeOwner, describeRelation } from "../respond/describe.ts";
import type { IncidentReport } from "../respond/report.ts";
import type { FoundIncident } from "../respond/search/find-incidents.ts";
import { ignoreRules } from "../respond/silence/ignore-rules.ts";
import { narrowestRule } from "../respond/silence/narrowest-rule.ts";
import { isAllOf, ScopeMatcher } from "../respond/silence/rule-scope.ts";
import type { IncidentView, SourceView } from "./api.ts";
import { viewExtras } from "./incident-extras.ts";
import type { LiveState } from "./live-state.ts";

const SHOWN_SOURCES = 6;
const REFUSES = "the firewall refuses changes";

/** An uploaded capture has no `current`. */
function viewSource(
  source: IncidentSource,
  report: IncidentReport,
  current?: LiveState,
): SourceView & { held: boolean } {
  const { address, share, takesPart } = source;
  const network = Network.parse(address);
  const range = rangeToBlock(network);
  const spared = report.spared.find((other) => other.address === address);
  const chosen = !spared && report.block.includes(range);
  const view = (outcome: string, held = false) => ({
    address,
    share,
    owner: report.owners?.[address] && describeOwner(report.owners[address]),
    outcome,
    held,
    grounds: chosen ? source.grounds : undefined,
  });
  // A protected address passes even inside a blocked range.
  const passes = (): boolean =>
    Object.values(PROTECTED_AS).includes(spared?.reason ?? "") || current?.isAllowed(address) === true;
  // A block on some other service is no outcome of this incident.
  const blocks = (current?.store.blocksOn(network.supernets().map(String)) ?? [])
    .filter((block) => (chosen || !block.service) && (block.address === address || !passes()))
    .sort((a, b) => Network.parse(b.address).prefixBits - Network.parse(a.address).prefixBits);
  const held = blocks.filter((block) => current?.holds(block));
  const blockedAs = blocks.find((block) => isActive(block))?.address;
  if (held.length > 0 && !blockedAs) return view(`Still blocked: ${REFUSES}`, true);
  if (held.length > 0) {
    const services = new Set(held.map(({ service }) => service && describeService(service)));
    const scope = services.has(undefined) ? "" : ` from ${[...services].join(", ")}`;
    return { ...view(`Blocked${scope}${blockedAs === range ? "" : ` as part of ${blockedAs}`}`, true), blockedAs };
  }
  if (blockedAs) return { ...view(`Not yet blocked: ${REFUSES}`), blockedAs };
  if (spared) return view(`Not blocked: ${spared.reason}`);
  if (!chosen) return view(takesPart ? "Not blocked" : "Not blocked: no sign of attack on its own");
  if (blocks.some(({ lifted }) => lifted !== undefined)) return view("Block removed");
  return view(report.enforced ? "Block expired" : "Would block");
}

/** By the blocks of now, whatever the report said at its time. `culprits` says of those shown whether each is blocked. */
function blockingOf(
  found: FoundIncident,
  culprits: boolean[],
  current?: LiveState,
): Pick<IncidentView, "blocking" | "blockNote"> {
  const own = current?.store.countBlockedBy(found.incident.id, current.fault?.since) ?? 0;
  const chosen = found.blockCount ?? found.block.length;
  if (own > 0) return { blocking: "blocked", blockNote: `${formatCount(own)} blocked now` };
  if (culprits.includes(true)) return { blocking: culprits.includes(false) ? "partly" : "blocked" };
  if (found.enforced || chosen === 0 || found.mark === "false-alarm") return {};
  return { blocking: "would", blockNote: `${formatCount(chosen)} to block` };
}

function offerFor({ incident, mark }: FoundIncident, { store }: LiveState): IncidentView["offer"] {
  if (mark !== "false-alarm") return undefined;
  const silenced = ignoreRules(store).flatMap((rule) => new ScopeMatcher(rule).silenced(incident));
  return isAllOf(incident, new Set(silenced)) ? undefined : narrowestRule(store, incident);
}

export function viewIncident(found: FoundIncident, current?: LiveState, { allSources = false } = {}): IncidentView {
  const { incident, state, mark, filter, seenBy = [] } = found;
  const { kind, target, rate, score, details } = describeIncident(found);
  const sources = incident.sources
    .slice(0, allSources ? undefined : SHOWN_SOURCES)
    .map((source) => viewSource(source, found, current));
  const culprits = sources.filter((_, at) => incident.sources[at].takesPart).map(({ held }) => held);
  return {
    id: incident.id,
    state,
    mark,
    start: incident.start / 1000,
    end: incident.end / 1000,
    kind,
    relation: describeRelation(incident),
    target,
    targetRange: incident.target === THIS_SERVER ? undefined : incident.target,
    names: (incident.names ?? []).map(defangName),
    rate,
    score,
    size: new Map(details).get("Size")?.[0] ?? "",
    reasons: incident.reasons,
    sources: sources.map(({ held: _, ...source }) => source),
    sourceCount: Math.max(Math.round(incident.sourceCount), incident.sources.length),
    enforced: found.enforced,
    ...blockingOf(found, culprits, current),
    offer: current && offerFor(found, current),
    filter,
    ...(current && viewExtras(found, current.store)),
    seenBy,
    model: incident.model,
  };
}
