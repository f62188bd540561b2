import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { type AttackKind, deriveSeed, type JudgedRow, Network, Protocol } from "weir-ids";
import { shared } from "../../bench/support/inputs.ts";
import { chooseExporter, EXPORT_STYLES } from "../../generator/exporter.ts";
import { cached } from "./cache.ts";
import { canShow, evidentWindows, identity, isEvidentGuessing, isEvidentScan } from "./evidence.ts";
import { type Example, labelled, NORMAL, type Recording, rowsOf, thin } from "./examples.ts";
import { captureFeed } from "./incidents.ts";

export interface PublicCapture {
  readonly name: string;
  readonly path: string;
  readonly publisher: string;
  /** Absent for a benign capture. */
  readonly attack?: { readonly kind: AttackKind; readonly victims: Network[]; readonly protocol?: number };
}

const MOST_ALIKE = { packets: 40, exported: 10, others: 6 };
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
function labelRows(
  capture: PublicCapture,
  rows: readonly JudgedRow[],
  isEvident: (row: JudgedRow) => boolean,
): Example[] {
  const { attack } = capture;
  return labelled(rows, (row) =>
    attack
      ? isVictim(capture, row.target) &&
        (attack.protocol ?? row.protocol) === row.protocol &&
        isEvident(row) &&
        attack.kind
      : NORMAL,
  );
}

async function recordingOf(capture: PublicCapture, seed: number): Promise<Recording> {
  const [kind, bytes] = [capture.attack?.kind, readCapture(capture)];
  const exporters = EXPORT_STYLES.map((style, stream) => chooseExporter(style, deriveSeed(seed, stream)));
  const versions = await Promise.all(
    [undefined, ...exporters.filter((exporter) => canShow(exporter, kind))].map((exporter) =>
      rowsOf(captureFeed(bytes, exporter)),
    ),
  );
  const evident = evidentWindows(kind, versions[0].windows);
  const [windows, ...exported] = versions.map((rows, at) =>
    thin(
      labelRows(capture, rows.windows, (row) => evident.has(identity(row))),
      at ? MOST_ALIKE.exported : MOST_ALIKE.packets,
    ),
  );
  const others = (model: "guessing" | "scans", isEvident: (row: JudgedRow) => boolean): Example[] =>
    versions.flatMap((rows) => thin(labelRows(capture, rows[model], isEvident), MOST_ALIKE.others));
  return {
    ...{ name: capture.name, origin: capture.publisher, kind, windows, exported },
    guessing: others("guessing", (row) => kind === "password-guessing" && isEvidentGuessing(row)),
    scans: others("scans", (row) => isEvidentScan(kind, row)),
  };
}

export async function publicRecordings(): Promise<Recording[]> {
  const recordings = [];
  for (const [at, capture] of publicCaptures().entries())
    recordings.push(await cached(`public-${at}`, () => recordingOf(capture, at)));
  return recordings;
}
