import { formatCount } from "../../core/format-count.ts";
import { printable } from "../../core/printable.ts";
import type { Block } from "../../respond/blocking/block.ts";
import { defangName, describeIncident } from "../../respond/describe.ts";
import type { AddressRecord } from "../../respond/search/address-record.ts";
import type { FoundIncident } from "../../respond/search/find-incidents.ts";
import { formatBlocks } from "./blocks.ts";
import { formatColumns } from "./columns.ts";
import { formatHeading, formatIncident, widthFor } from "./incidents.ts";
import { formatRules } from "./rules.ts";
import { clockTime } from "./times.ts";

const HEADING = ["ID", "WHEN (UTC)", "KIND", "SOURCE", "TARGET", "STATE"];

const stateOf = ({ state, mark }: FoundIncident): string => (mark ? `${state}, ${mark}` : state);

function andMore(first: string, count: number): string {
  return count >= 2 ? `${first} +${formatCount(Math.round(count) - 1)}` : first;
}

export function formatIncidentList(incidents: readonly FoundIncident[]): string {
  const named = incidents.some(({ incident }) => incident.names?.length);
  const rows = incidents.map((found) => {
    const { id, sources, sourceCount, names = [] } = found.incident;
    const { when, kind, target } = describeIncident(found);
    const row = [id, when, kind, andMore(sources[0].address, sourceCount), target, stateOf(found)];
    return named ? [...row, andMore(defangName(names[0] ?? ""), names.length)] : row;
  });
  return formatColumns([named ? [...HEADING, "NAME"] : HEADING, ...rows]);
}

export function formatStoredIncident(found: FoundIncident, blocks: readonly Block[], columns?: number): string {
  const { incident, seenBy = [] } = found;
  const facts = [
    ["Id", [incident.id]],
    ["State", [stateOf(found)]],
    ["Last seen", [clockTime(incident.end / 1000)]],
    ["Seen by", seenBy],
  ] as const;
  const described = `${formatHeading()}\n${formatIncident(found, widthFor(columns), facts)}`;
  return blocks.length > 0 ? `${described}\n\n${formatBlocks(blocks)}` : described;
}

export function formatAddressRecord({ address, asSource, asTarget, blocks, rules }: AddressRecord): string {
  const part = (title: string, count: number, shown: number, table: () => string): string => {
    const heading = `${printable(title)}: ${count === 0 ? "none" : formatCount(count)}`;
    return count === 0 ? heading : `${heading}${shown < count ? `; the latest ${formatCount(shown)}` : ""}\n${table()}`;
  };
  const incidents = (title: string, { incidents, count }: AddressRecord["asSource"]): string =>
    part(title, count, incidents.length, () => formatIncidentList(incidents));
  return [
    incidents(`Incidents from ${address}`, asSource),
    incidents(`Incidents against ${address}`, asTarget),
    part("Blocks", blocks.length, blocks.length, () => formatBlocks(blocks)),
    part("Ignore rules", rules.length, rules.length, () => formatRules(rules)),
  ].join("\n\n");
}
