import { Network } from "../core/address.ts";
import { defangText } from "../core/defang.ts";
import { countOf, formatCount, scaled } from "../core/format-count.ts";
import { formatDuration, formatMicroseconds, SECOND } from "../core/time.ts";
import { kindOf } from "../detectors/list.ts";
import type { Incident } from "../incidents/incident.ts";
import { THIS_SERVER } from "../input/messages/message.ts";
import { protocolName } from "../input/packets/packet.ts";
import { rangeToBlock } from "./blocking/policy.ts";
import { describeService } from "./blocking/service.ts";
import type { IncidentReport, NetworkOwner, PlacedBlock, SparedSource } from "./report.ts";

const LISTED_SOURCES = 3;
const LISTED_NAMES = 5;
const LISTED_BLOCKS = 6;
const LISTED_REASONS = 4;

/** An incident in words, for a terminal or a page. The text is not escaped for either. */
export interface IncidentDescription {
  readonly when: string;
  readonly kind: string;
  readonly target: string;
  readonly sources: string;
  readonly rate: string;
  readonly score: string;
  /** A label and its lines. */
  readonly details: readonly (readonly [string, readonly string[]])[];
}

export function kindTitle(kind: string): string {
  return kindOf(kind)?.title ?? kind;
}

/** Every dot, even one before an escaped byte, which `defangText` leaves. */
export const defangName = (name: string): string => defangText(name.replaceAll(".", "[.]"));

function describeTarget({ target, targetPort }: Incident): string {
  // A log's port is at best a guess.
  if (target === THIS_SERVER) return "this server";
  if (targetPort === undefined) return target;
  return target.includes(":") ? `[${target}]:${targetPort}` : `${target}:${targetPort}`;
}

export function describeKind({ kind, service }: Incident): string {
  return (service && kindOf(kind)?.serviceTitle?.(service.toUpperCase())) || kindTitle(kind);
}

/** Like "SSH guessing against this server". */
export function describeAttack(incident: Incident): string {
  return `${describeKind(incident)} against ${describeTarget({ ...incident, targetPort: undefined })}`;
}

/** What goes between an incident's kind and its target in a heading. A host does not attack its own resolver. */
export function describeRelation({ kind, sources, sourceCount }: Incident): string {
  const { affectsSource, concernsBothEnds } = kindOf(kind) ?? {};
  if (!affectsSource && !concernsBothEnds) return "against";
  return `from ${listSome([sources[0].address], 1, sourceCount)} to`;
}

function listSome(items: readonly string[], most: number, total = items.length): string {
  const listed = items.slice(0, most);
  return (
    listed.join(", ") + (total > listed.length ? ` and ${formatCount(Math.round(total) - listed.length)} more` : "")
  );
}

function describeSources({ sources, sourceCount }: Incident): string {
  if (sourceCount <= 1 && sources.length === 1) return sources[0].address;
  const shares = sources.map(({ address, share }) => `${address} (${share < 0.01 ? "<1" : Math.round(share * 100)}%)`);
  return listSome(shares, LISTED_SOURCES, Math.max(sourceCount, sources.length));
}

/** Like "AS64496 Example Networks, NL". */
export function describeOwner({ asn, name, country }: NetworkOwner): string {
  return [[asn && `AS${asn}`, name].filter(Boolean).join(" "), country].filter(Boolean).join(", ");
}

/** Of the target and the first `most` sources, each like "192.0.2.1: AS64496 Example Networks, NL". */
export function ownersOf({ incident, owners = {} }: IncidentReport, most?: number): string[] {
  return [...incident.sources.slice(0, most).map(({ address }) => address), incident.target].flatMap((address) =>
    owners[address] ? `${address}: ${describeOwner(owners[address])}` : [],
  );
}

function describeSize({ kind, events, packets, protocol, bytes, conversations, start, end, state }: Incident): string {
  const counted = events === undefined ? [] : [countOf(events, kindOf(kind)?.event ?? "event")];
  const traffic = [countOf(packets, `${protocolName(protocol)} packet`), `${scaled(bytes, " ")}B`];
  // A server's log counts neither packets nor connections.
  const parts =
    counted.length > 0 && !packets ? counted : [...counted, ...traffic, countOf(conversations, "conversation")];
  return `${parts.join(", ")} in ${formatDuration((end - start) / SECOND)}${state === "closed" ? "" : " so far"}`;
}

/** The report's sources that are blocked, or would be, each with the range that holds it. */
export function blockedSources({ incident, block, spared }: IncidentReport) {
  const [ranges, left] = [new Set(block), new Set(spared.map(({ address }) => address))];
  return incident.sources.flatMap(({ address, takesPart, grounds }) => {
    const range = takesPart && ranges.size > 0 && !left.has(address) && rangeToBlock(Network.parse(address));
    return range && ranges.has(range) ? { address, range, grounds } : [];
  });
}

/** Why each blocked source met the bar, where its detector says. */
export function groundsOf(report: IncidentReport): SparedSource[] {
  return blockedSources(report).flatMap(({ address, grounds }) => (grounds ? { address, reason: grounds } : []));
}

/** Like "TCP port 80, TCP port 443, for 40 min (offence 2)", of one range's blocks. */
export function describePlaced(blocks: readonly PlacedBlock[]): string {
  const [{ seconds, offences }] = blocks;
  const services = blocks.map(({ service }) => describeService(service)).join(", ");
  return `${services}, for ${formatDuration(seconds)}${offences > 1 ? ` (offence ${offences})` : ""}`;
}

function scopesOf({ block, placed = [] }: IncidentReport): SparedSource[] {
  return block.flatMap((address) => {
    const own = placed.filter((other) => other.address === address);
    return own.length > 0 ? { address, reason: describePlaced(own) } : [];
  });
}

/** A line for each of the first few reasons, with the first few addresses that share it. */
function byReason(sources: readonly SparedSource[]): string[] {
  const reasons = [...new Set(sources.map(({ reason }) => reason))];
  const lines = reasons.slice(0, LISTED_REASONS).map((reason) => {
    const addresses = sources.filter((source) => source.reason === reason).map(({ address }) => address);
    // A report lists only so many, so the rest cannot be counted.
    const more = addresses.length > LISTED_SOURCES ? " and others" : "";
    return `${addresses.slice(0, LISTED_SOURCES).join(", ")}${more}: ${reason}`;
  });
  return reasons.length > LISTED_REASONS ? [...lines, "and others"] : lines;
}

export function describeIncident(report: IncidentReport): IncidentDescription {
  const { incident, block, blockCount, spared, enforced, filter } = report;
  const { names = [] } = incident;
  const details: [string, readonly string[]][] = [
    ["From", [describeSources(incident)]],
    // Reasons tell of the strongest finding alone.
    ["Names", names.length > 1 ? [listSome(names.map(defangName), LISTED_NAMES)] : []],
    ["Networks", ownersOf(report, LISTED_SOURCES)],
    ["Size", [describeSize(incident)]],
    ["Why", incident.reasons],
    [enforced ? "Blocked" : "Would block", block.length > 0 ? [listSome(block, LISTED_BLOCKS, blockCount)] : []],
    ["Grounds", byReason(groundsOf(report))],
    ["Kept from", enforced ? byReason(scopesOf(report)) : []],
    ["Not blocked", byReason(spared)],
    ["Upstream", report.upstream ?? []],
    ["nft filter", filter ? [filter.nftables] : []],
    ["Frag filter", filter?.nftablesFragments ? [filter.nftablesFragments] : []],
    ["BPF filter", filter ? [filter.bpf] : []],
  ];
  return {
    when: formatMicroseconds(incident.start).slice(0, 19).replace("T", " "),
    kind: describeKind(incident),
    target: describeTarget(incident),
    sources: formatCount(Math.round(incident.sourceCount)),
    rate: incident.packets || incident.events === undefined ? scaled(incident.packetsPerSecond) : "-",
    score: incident.score.toFixed(2),
    details: details.filter(([, lines]) => lines.length > 0),
  };
}
