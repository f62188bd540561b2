import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { benchmarkCapture } from "./support/inputs.ts";
import {
  libraryCommand,
  type Measurement,
  measure,
  medianOf,
  piped,
  threeDigits,
  weirCommand,
} from "./support/measure.ts";

const PACKETS = 2_000_000;
const SEED = 3;
const TRAINING_SEED = 4;

const folder = mkdtempSync(join(tmpdir(), "weir-flows-"));
const outputs = join(folder, "outputs");
const model = join(folder, "flows.weir");
const output = (ending: string): string => join(outputs, `rows.${ending}`);
const flows = (input: string, ending: string, ...flags: string[]): string[] =>
  weirCommand("flows", input, "-o", output(ending), ...flags);

function writeRules(name: string, rules: string[]): string {
  const path = join(folder, `${name}-rules.csv`);
  writeFileSync(path, ["label,src_ip,dst_port", ...rules].join("\n"));
  return path;
}

/** A model that tells the flows of a flood from ordinary ones. */
async function trainModel(): Promise<void> {
  const tables: string[] = [];
  for (const [kind, packets, label] of [
    ["mixed", 100_000, "BENIGN"],
    ["flood", 5000, "DDoS"],
  ] as const) {
    const capture = await benchmarkCapture(kind, packets, TRAINING_SEED);
    const table = join(folder, `${kind}.csv`);
    measure(weirCommand("flows", capture, "--labels", writeRules(kind, [`${label},*,*`]), "-o", table), 1);
    tables.push(table);
  }
  measure(weirCommand("train", ...tables, "--profile", "weir", "-o", model), 1);
}

function mainCases(capture: string): Record<string, string[]> {
  return { CSV: flows(capture, "csv"), "detect, per-flow model": weirCommand("detect", capture, "--model", model) };
}

function otherCases(capture: string): Record<string, string[]> {
  const profiles = ["cic-2017", "cic-v4", "cic-corrected", "host-windows"];
  const rules = Array.from({ length: 100 }, (_, rule) => `Attack,10.${rule}.0.0/16,80 443`);
  return {
    ...Object.fromEntries(profiles.map((name) => [`CSV, ${name}`, flows(capture, "csv", "--profile", name)])),
    "CSV, 100 label rules": flows(capture, "csv", "--labels", writeRules("many", rules)),
    "CSV to a pipe": ["bash", "-c", 'set -o pipefail; "$@" | wc -l', "-", ...weirCommand("flows", capture)],
    "CSV from a pipe": piped(capture, flows("-", "csv")),
    "gzip CSV": flows(capture, "csv.gz"),
    "JSON Lines": flows(capture, "jsonl"),
    Parquet: flows(capture, "parquet"),
    writeFlows: libraryCommand("await weir.writeFlows([args[0]], { output: args[1] });", capture, output("csv")),
  };
}

/** Into an empty folder, since replacing a large file takes time of its own. */
function measureAfresh(command: string[]): Measurement {
  rmSync(outputs, { recursive: true, force: true });
  mkdirSync(outputs);
  return measure(command, 1);
}

/** The cases and the peer take turns, so that a slow spell of the machine falls on all alike. */
function race(name: string, cases: Record<string, string[]>, peer: string[] | undefined, runs: number) {
  const commands = [...Object.values(cases), ...(peer ? [peer] : [])];
  const rounds = Array.from({ length: runs }, () => commands.map(measureAfresh));
  const medians = commands.map((_, at) => medianOf(rounds.map((round) => round[at])));
  const theirs = peer && medians.at(-1);
  return Object.keys(cases).map((label, at) => ({
    case: `${name}: ${label}`,
    s: threeDigits(medians[at].seconds),
    MB: threeDigits(medians[at].megabytes),
    ...(theirs && {
      "nfpcapd's s": threeDigits(theirs.seconds),
      "nfpcapd's MB": threeDigits(theirs.megabytes),
      "time ratio": threeDigits(medians[at].seconds / theirs.seconds),
    }),
  }));
}

async function raceOn(kind: "mixed" | "flood", packets: number, runs: number) {
  const capture = await benchmarkCapture(kind, packets, SEED);
  const cases = { ...mainCases(capture), ...(kind === "mixed" && packets === PACKETS && otherCases(capture)) };
  // nfpcapd would need 6 GB for the largest flood.
  const peer = kind === "mixed" || packets <= PACKETS ? ["nfpcapd", "-r", capture, "-w", outputs] : undefined;
  // Once unmeasured, so that the capture is in memory for whichever runs first.
  measure(["cksum", capture], 1);
  return race(`${kind}, ${packets} packets`, cases, peer, runs);
}

try {
  await trainModel();
  const rows = [
    ...(await raceOn("mixed", PACKETS / 1000, 3)),
    ...(await raceOn("mixed", PACKETS / 10, 3)),
    ...(await raceOn("mixed", PACKETS, 3)),
    ...(await raceOn("flood", PACKETS / 10, 3)),
    ...(await raceOn("flood", PACKETS, 1)),
  ];
  // Ten times the packets need 14 GB of disk, so they run only when asked for.
  if (process.env.WEIR_BENCH_LARGE) {
    for (const kind of ["mixed", "flood"] as const) rows.push(...(await raceOn(kind, 10 * PACKETS, 1)));
  }
  console.table(rows);
} finally {
  rmSync(folder, { recursive: true });
}
