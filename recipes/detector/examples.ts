import {
  type AttackKind,
  Conversations,
  type HostWindowRow,
  hostWindowRows,
  Random,
  RecordWindows,
  type WindowFeatures,
} from "weir-ids";
import type { Exporter } from "../../generator/exporter.ts";
import { forEachPacket, recordsOf } from "./incidents.ts";

export const NORMAL = "normal";

export interface Example {
  readonly label: AttackKind | typeof NORMAL;
  readonly protocol: number;
  readonly features: WindowFeatures;
}

/** The labelled windows of one capture or scenario. */
export interface Recording {
  readonly name: string;
  /** Absent for generated traffic. */
  readonly publisher?: string;
  readonly kind?: AttackKind;
  /** Generated traffic of which only one direction is in sight. */
  readonly oneWay?: boolean;
  readonly examples: readonly Example[];
  /** The same traffic as each of some exporters would report it. */
  readonly exported: readonly (readonly Example[])[];
}

/** A window with less than this is too faint to tell from ordinary traffic, so it teaches neither class. */
const EVIDENT: Record<AttackKind, (window: WindowFeatures) => boolean> = {
  "syn-flood": (w) => w.opened_per_second >= 8 || w.packets_per_second >= 100,
  "ack-flood": (w) => w.opened_per_second >= 50 || w.packets_per_second >= 5000,
  "udp-flood": (w) => w.opened_per_second >= 200 || w.packets_per_second >= 5000,
  "icmp-flood": (w) => w.packets_per_second >= 100,
  reflection: (w) => w.peers >= 10 && w.packets_per_second >= 4,
  "http-flood": (w) => w.requests_per_second >= 25 && w.requests_per_second / w.peers >= 5,
  "slow-http": (w) => w.conversations >= 30,
  "port-scan": (w) => w.target_ports >= 24,
  "host-sweep": (w) => w.peers >= 24,
  "password-guessing": (w) => w.conversations_per_peer >= 5,
};

function isEvident(kind: AttackKind, { view, features }: HostWindowRow): boolean {
  return (kind === "host-sweep") === (view === "source") && EVIDENT[kind](features);
}

/** What is left of these in a sample of packets looks like any busy service. */
const HIDDEN_BY_SAMPLING: readonly AttackKind[] = ["http-flood", "slow-http", "password-guessing"];

export function canShow({ sampling }: Exporter, kind?: AttackKind): boolean {
  return sampling === 1 || !kind || !HIDDEN_BY_SAMPLING.includes(kind);
}

export function identity({ view, start, protocol, source, target, features }: HostWindowRow): string {
  return [
    view,
    start,
    features.window_seconds,
    protocol,
    view !== "target" && source,
    view !== "source" && target,
  ].join();
}

/** The windows in which the packets make an attack evident. Records lack the values that would tell. */
export function evidentWindows(kind: AttackKind, packetRows: readonly HostWindowRow[]): Set<string> {
  return new Set(packetRows.filter((row) => isEvident(kind, row)).map(identity));
}

export function example(label: Example["label"], { protocol, features }: HostWindowRow): Example {
  return { label, protocol, features };
}

/** Keeps at most `most` of each label, view and length, so that a long recording does not outvote a short one. */
export function thin(examples: Example[], most: number): Example[] {
  const kept = new Map<string, number>();
  return new Random(examples.length).shuffle(examples).filter(({ label, features }) => {
    const group = `${label} ${features.view_code} ${features.window_seconds}`;
    kept.set(group, (kept.get(group) ?? 0) + 1);
    return (kept.get(group) ?? 0) <= most;
  });
}

const SMALLEST_RECORD = 44;
let rows: HostWindowRow[] = [];
const windows = hostWindowRows((row) => rows.push(row));

/** The rows that `weir flows --profile host-windows` gives for a capture. */
export function windowRows(capture: Uint8Array): HostWindowRow[] {
  rows = [];
  // Room for as many conversations as the file could hold packets; the default table is slow to make by the thousand.
  const conversations = new Conversations(windows, Math.ceil(capture.length / SMALLEST_RECORD));
  forEachPacket(capture, (packet) => conversations.addPacket(packet));
  windows.finish();
  return rows;
}

/** The rows that it gives for the records that `exporter` would make of the capture. */
export function exportedWindowRows(capture: Uint8Array, exporter: Exporter): HostWindowRow[] {
  rows = [];
  const records = recordsOf(capture, exporter);
  const sink = new RecordWindows(windows, { capacity: 2 ** Math.ceil(Math.log2(2 * records.length + 2)) });
  for (const record of records) sink.addRecord(record);
  Array.from(sink.finishing());
  windows.finish();
  return rows;
}
