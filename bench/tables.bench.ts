import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Random } from "weir-ids";
import { benchmarkSplit, cached, ROOT } from "./support/inputs.ts";
import { measure, PEER_PYTHON, weirCommand } from "./support/measure.ts";

const LARGE_ROWS = 5_000_000;

// Each side times one read in a fresh process, after its imports.
const OURS = `
  import(process.argv[1]).then(async ({ readTable }) => {
    const start = performance.now();
    await readTable(process.argv[2]);
    console.log((performance.now() - start) / 1000);
  });`;
const PANDAS = `
import sys, time, pandas
start = time.perf_counter()
pandas.read_csv(sys.argv[1])
print(time.perf_counter() - start)`;

function medianSeconds(command: string[]): number {
  return Array.from({ length: 3 }, () => Number(measure(command, 1).stdout)).sort((a, b) => a - b)[1];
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

const reads = [];
for (const split of ["phishing", "unsw", "cicids2017", "nsl-kdd", "kdd99"]) {
  const path = `${await benchmarkSplit(split)}-train.csv`;
  const ours = medianSeconds([process.execPath, "-e", OURS, join(ROOT, "dist/index.js"), path]);
  const pandas = medianSeconds([PEER_PYTHON, "-c", PANDAS, path]);
  const rounded = (value: number): number => Number(value.toFixed(3));
  reads.push({
    split,
    "readTable s": rounded(ours),
    "pandas s": rounded(pandas),
    "times as fast": rounded(pandas / ours),
  });
}
console.table(reads);

const model = join(tmpdir(), `weir-bench-${process.pid}.weir`);
const large = await cached("five-million-rows.csv", writeLargeTable);
const { seconds, megabytes } = measure(weirCommand("train", large, "-o", model), 1);
rmSync(model);
console.table([
  { job: "train, 5 million rows of 78 columns", s: Math.round(seconds), "peak MB": Math.round(megabytes) },
]);
