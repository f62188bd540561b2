import { formatCount } from "../../core/format-count.ts";
import type { AddressCount } from "../../input/packets/busiest-addresses.ts";
import type { CaptureDescription } from "../../input/packets/describe-capture.ts";
import { describeSkipped } from "../../input/packets/summary.ts";
import { formatColumns } from "./columns.ts";

function utc(microseconds: number): string {
  return `${new Date(microseconds / 1000).toISOString().replace("T", " ").slice(0, -1)} UTC`;
}

function facts(capture: CaptureDescription): string[][] {
  const { start, end, seconds, files, incompleteFiles } = capture;
  const counted = (label: string, count: number): string[] => [label, count > 0 ? formatCount(count) : ""];
  return [
    ["Capture", `${capture.formats.join(", ")} (${capture.linkTypes.join(", ")})`],
    counted("Files", files > 1 ? files : 0),
    counted("Incomplete files", incompleteFiles),
    ["First packet", start === undefined ? "" : utc(start)],
    ["Last packet", end === undefined ? "" : `${utc(end)} (${seconds.toFixed(3)} s later)`],
    ["Frames", formatCount(capture.frames)],
    ["IP packets", `${formatCount(capture.packets)} (${formatCount(capture.bytes)} bytes)`],
    counted("IPv6 packets", capture.ipv6Packets),
    counted("Fragments", capture.fragments),
    counted("Cut by snap length", capture.cutPackets),
    counted("Out of time order", capture.outOfOrder),
    ["Skipped", describeSkipped(capture)],
  ].filter(([, value]) => value !== "");
}

function addressRows(heading: string, counts: AddressCount[]): string[][] {
  return [[heading, "Packets"], ...counts.map(({ address, packets }) => [address, formatCount(packets)])];
}

export function formatCapture(capture: CaptureDescription): string {
  const protocols = capture.protocols.map((row) => [row.protocol, formatCount(row.packets), formatCount(row.bytes)]);
  return [
    facts(capture),
    [["Protocol", "Packets", "Bytes"], ...protocols],
    addressRows("Busiest sources", capture.sources),
    addressRows("Busiest destinations", capture.destinations),
  ]
    .filter((rows) => rows.length > 1)
    .map(formatColumns)
    .join("\n\n");
}
