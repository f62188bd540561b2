import { countOf, formatCount } from "../core/format-count.ts";
import { formatMicroseconds, SECOND } from "../core/time.ts";
import { kindOf } from "../detectors/list.ts";
import type { Incident } from "../incidents/incident.ts";
import { protocolName } from "../input/packets/packet.ts";
import type { IncidentReport } from "./report.ts";

const LISTED_SOURCES = 3;
const LISTED_BLOCKS = 6;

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

/** Two or three digits and a metric prefix, with `gap` between them. */
export function scaled(value: number, gap = ""): string {
  const step = value < 999.5 ? 0 : Math.min(4, Math.floor(Math.log10(value / 0.9995) / 3));
  const digits = value / 1000 ** step;
  return `${Number(digits.toPrecision(digits < 99.5 ? 2 : 3))}${gap}${["", "k", "M", "G", "T"][step]}`;
}

export function formatDuration(seconds: number): string {
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 120) return `${scaled(seconds)} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${scaled(seconds / 3600)} h` : `${Math.round(seconds / 86_400)} days`;
}

function describeTarget({ target, targetPort }: Incident): string {
  if (targetPort === undefined) return target;
  return target.includes(":") ? `[${target}]:${targetPort}` : `${target}:${targetPort}`;
}

function describeKind({ kind, service }: Incident): string {
  return (service && kindOf(kind)?.serviceTitle?.(service.toUpperCase())) || kindTitle(kind);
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

function describeSize({ packets, protocol, bytes, conversations, start, end, state }: Incident): string {
  const traffic = `${countOf(packets, `${protocolName(protocol)} packet`)}, ${scaled(bytes, " ")}B`;
  const span = `${formatDuration((end - start) / SECOND)}${state === "closed" ? "" : " so far"}`;
  return `${traffic}, ${countOf(conversations, "conversation")} in ${span}`;
}

function describeSpared({ spared }: IncidentReport): string[] {
  return [...new Set(spared.map(({ reason }) => reason))].map((reason) => {
    const addresses = spared.filter((source) => source.reason === reason).map(({ address }) => address);
    // A report lists only so many, so the rest cannot be counted.
    const more = addresses.length > LISTED_SOURCES ? " and others" : "";
    return `${addresses.slice(0, LISTED_SOURCES).join(", ")}${more}: ${reason}`;
  });
}

export function describeIncident(report: IncidentReport): IncidentDescription {
  const { incident, block, enforced, filter } = report;
  const details: [string, readonly string[]][] = [
    ["From", [describeSources(incident)]],
    ["Size", [describeSize(incident)]],
    ["Why", incident.reasons],
    [enforced ? "Blocked" : "Would block", block.length > 0 ? [listSome(block, LISTED_BLOCKS)] : []],
    ["Not blocked", describeSpared(report)],
    ["nft filter", filter ? [filter.nftables] : []],
    ["BPF filter", filter ? [filter.bpf] : []],
  ];
  return {
    when: formatMicroseconds(incident.start).slice(0, 19).replace("T", " "),
    kind: describeKind(incident),
    target: describeTarget(incident),
    sources: formatCount(Math.round(incident.sourceCount)),
    rate: scaled(incident.packetsPerSecond),
    score: incident.score.toFixed(2),
    details: details.filter(([, lines]) => lines.length > 0),
  };
}
