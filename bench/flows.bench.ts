import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { benchmarkCapture } from "./support/inputs.ts";
import { type Measurement, measure, weirCommand } from "./support/measure.ts";

const PACKETS = 2_000_000;
const CASES = [
  { kind: "mixed", runs: 5, profile: "weir", ending: "csv" },
  { kind: "mixed", runs: 3, profile: "cic-v4", ending: "csv" },
  { kind: "mixed", runs: 3, profile: "cic-corrected", ending: "csv" },
  { kind: "mixed", runs: 1, profile: "weir", ending: "csv.gz" },
  { kind: "mixed", runs: 1, profile: "weir", ending: "jsonl" },
  { kind: "mixed", runs: 1, profile: "weir", ending: "parquet" },
  { kind: "flood", runs: 1, profile: "weir", ending: "csv" },
] as const;

const folder = mkdtempSync(join(tmpdir(), "weir-flows-"));
const peers = new Map<string, Measurement>();
const results = [];
try {
  for (const { kind, runs, profile, ending } of CASES) {
    const capture = await benchmarkCapture(kind, PACKETS);
    const peer = peers.get(kind) ?? measure(["nfpcapd", "-r", capture, "-w", folder], runs);
    peers.set(kind, peer);
    const output = join(folder, `rows.${ending}`);
    const ours = measure(weirCommand("flows", capture, "--profile", profile, "-o", output, "--json"), runs);
    rmSync(output);
    results.push({
      case: `${kind}, ${profile}, ${ending}`,
      rows: JSON.parse(ours.stdout).rows,
      "weir s": Number(ours.seconds.toFixed(2)),
      "nfpcapd s": Number(peer.seconds.toFixed(2)),
      "weir / nfpcapd": Number((ours.seconds / peer.seconds).toFixed(2)),
      "weir MB": Math.round(ours.megabytes),
      "nfpcapd MB": Math.round(peer.megabytes),
    });
  }
} finally {
  rmSync(folder, { recursive: true });
}
console.table(results);
