import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { Random } from "weir-ids";
import { FORMATS, savedAs } from "./support/formats.ts";
import { benchmarkSplit, cached, shared } from "./support/inputs.ts";
import { libraryCommand, measure, medianOf, PEER_PYTHON, piped, threeDigits, weirCommand } from "./support/measure.ts";
import { scratchFile } from "./support/tables.ts";

const LARGE_ROWS = 5_000_000;

// Each side prints the time of one read in a fresh process, after its imports.
const ourRead = (path: string): string[] =>
  libraryCommand(
    "const start = performance.now(); await weir.readTable(args[0]); console.log((performance.now() - start) / 1000);",
    path,
  );
const peerRead = (call: string, path: string): string[] => [
  PEER_PYTHON,
  "-c",
  `import gzip, sys, time, pandas, pyarrow.parquet, scipy.io.arff; path = sys.argv[1]; start = time.perf_counter(); ${call}; print(time.perf_counter() - start)`,
  path,
];

function medianRead(command: string[]) {
  const runs = Array.from({ length: 3 }, () => measure(command, 1));
  return medianOf(runs.map((run) => ({ ...run, seconds: Number(run.stdout) })));
}

function compareReads(input: string, ourCommand: string[], peerCommand: string[]) {
  const [ours, peer] = [medianRead(ourCommand), medianRead(peerCommand)];
  return {
    input,
    "readTable s": threeDigits(ours.seconds),
    MB: Math.round(ours.megabytes),
    "peer's s": threeDigits(peer.seconds),
    "peer's MB": Math.round(peer.megabytes),
    "times as fast": threeDigits(peer.seconds / ours.seconds),
  };
}

/** Real CICIDS2017 rows drawn at random, each with a new duration so that they are distinct. */
async function writeLargeTable(path: string): Promise<void> {
  const [header, ...rows] = readFileSync(`${await benchmarkSplit("cicids2017")}-train.csv`, "utf8")
    .trim()
    .split("\n");
  const parts = rows.map((row) => /^([^,]*,)[^,]*(.*)$/.exec(row) ?? []);
  const random = new Random(1);
  const draw = (): string => {
    const [, port, rest] = random.pick(parts);
    return `${port}${random.below(120_000_000)}${rest}\n`;
  };
  writeFileSync(path, `${header}\n`);
  for (let row = 0; row < LARGE_ROWS; row += 10_000)
    appendFileSync(path, Array.from({ length: 10_000 }, draw).join(""));
}

const INPUTS = [
  ...["unsw", "cicids2017", "nsl-kdd", "kdd99", "wide"].map((table) => [table, "csv"] as const),
  ...(["csv.gz", "quoted.csv", "jsonl", "parquet"] as const).map((format) => ["tall", format] as const),
  ["wide", "parquet"] as const,
];
const reads = [];
for (const [table, format] of INPUTS) {
  const path = await savedAs(table, format);
  reads.push(compareReads(`${table}.${format}`, ourRead(path), peerRead(FORMATS[format][1], path)));
}
const [tall, arff] = [await savedAs("tall", "csv"), shared("data/tables/uci-phishing/Training_Dataset.arff.gz")];
reads.push(
  compareReads(
    "tall.csv, piped",
    piped(tall, ourRead("-")),
    piped(tall, peerRead("pandas.read_csv(sys.stdin.buffer)", "-")),
  ),
  compareReads("uci-phishing.arff.gz", ourRead(arff), peerRead("scipy.io.arff.loadarff(gzip.open(path, 'rt'))", arff)),
);
console.table(reads);

const large = await cached("five-million-rows.csv", writeLargeTable);
const { seconds, megabytes } = measure(weirCommand("train", large, "-o", scratchFile("large.weir")), 1);
console.table([{ job: "train, 5 million rows of 78 columns", s: threeDigits(seconds), MB: Math.round(megabytes) }]);
