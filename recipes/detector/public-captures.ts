import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { type AttackKind, deriveSeed, type HostWindowRow, Network, Protocol } from "weir-ids";
import { shared } from "../../bench/support/inputs.ts";
import { chooseExporter, EXPORT_STYLES } from "../../generator/exporter.ts";
import {
  canShow,
  type Example,
  evidentWindows,
  example,
  exportedWindowRows,
  identity,
  NORMAL,
  type Recording,
  thin,
  windowRows,
} from "./examples.ts";

export interface PublicCapture {
  readonly name: string;
  readonly path: string;
  readonly publisher: string;
  /** Absent for a benign capture. */
  readonly attack?: { readonly kind: AttackKind; readonly victims: Network[]; readonly protocol?: number };
}

const MOST_ALIKE = 40;
const MOST_ALIKE_EXPORTED = 10;
/** Collections that share an origin count as one publisher, so that leaving one out leaves out both. */
const SAME_ORIGIN: Record<string, string> = { ppa: "sanders", nfstream: "ndpi" };

/** The kind that each of the manifest's attack types is, and the protocol that it travels on. */
const ATTACK_TYPES: [RegExp, AttackKind, number?][] = [
  [/^synack-reflection$/, "reflection", Protocol.tcp],
  [/-reflection$/, "reflection", Protocol.udp],
  [/^syn-flood$/, "syn-flood", Protocol.tcp],
  [/^udp-flood$/, "udp-flood", Protocol.udp],
  [/^icmp-flood$/, "icmp-flood", Protocol.icmp],
  [/^http-flood$/, "http-flood", Protocol.tcp],
  [/^slowloris$/, "slow-http", Protocol.tcp],
  [/-bruteforce$/, "password-guessing", Protocol.tcp],
  [/^port-scan$/, "port-scan"],
  [/^host-sweep$/, "host-sweep"],
];

function attackOf(type: string, victims: string): PublicCapture["attack"] {
  const [, kind, protocol] = ATTACK_TYPES.find(([pattern]) => pattern.test(type)) ?? [];
  if (!kind) throw new Error(`the manifest has an unknown attack type, "${type}"`);
  return { kind, protocol, victims: victims.split(",").map((victim) => Network.parse(victim)) };
}

/** The benign captures, and the attack captures that the manifest does not call doubtful. */
export function publicCaptures(): PublicCapture[] {
  const [header, ...lines] = readFileSync(shared("data/captures/manifest.tsv"), "utf8")
    .split("\n")
    .map((line) => line.split("\t"));
  return lines
    .map((cells) => Object.fromEntries(header.map((name, at) => [name, cells[at]])))
    .filter(({ kind, notes }) => kind === "benign" || (kind === "attack" && !notes.includes("doubtful")))
    .map(({ file, kind, attack_type, victim }) => {
      const prefix = file.split(/[/_]/)[1];
      const attack = kind === "attack" ? attackOf(attack_type, victim) : undefined;
      return { name: file, path: shared("data/captures", file), publisher: SAME_ORIGIN[prefix] ?? prefix, attack };
    });
}

export function readCapture({ path }: PublicCapture): Buffer {
  return path.endsWith(".gz") ? gunzipSync(readFileSync(path)) : readFileSync(path);
}

/** A reported range must be near the victims' in size: "all of the Internet" is not the right target. */
export function isVictim({ attack }: PublicCapture, target: string): boolean {
  const range = Network.parse(target);
  return (
    attack?.victims.some((victim) => victim.overlaps(range) && Math.abs(victim.prefixBits - range.prefixBits) <= 2) ??
    false
  );
}

/** Labels are for whole files, so the rest of an attack capture is left unlabelled rather than called normal. */
function labelRows(capture: PublicCapture, rows: readonly HostWindowRow[], evident: Set<string>): Example[] {
  const { attack } = capture;
  if (!attack) return rows.map((row) => example(NORMAL, row));
  return rows
    .filter((row) => isVictim(capture, row.target) && (attack.protocol ?? row.protocol) === row.protocol)
    .filter((row) => evident.has(identity(row)))
    .map((row) => example(attack.kind, row));
}

export function publicRecordings(): Recording[] {
  return publicCaptures().map((capture, at) => {
    const { name, publisher, attack } = capture;
    const bytes = readCapture(capture);
    const rows = windowRows(bytes);
    const evident = attack ? evidentWindows(attack.kind, rows) : new Set<string>();
    const exported = EXPORT_STYLES.map((style, stream) => chooseExporter(style, deriveSeed(at, stream)))
      .filter((exporter) => canShow(exporter, attack?.kind))
      .map((exporter) => thin(labelRows(capture, exportedWindowRows(bytes, exporter), evident), MOST_ALIKE_EXPORTED));
    const examples = thin(labelRows(capture, rows, evident), MOST_ALIKE);
    return { name, publisher, kind: attack?.kind, examples, exported };
  });
}
