// npm run fuzz -- [--minutes N] [--seed N] [--samples FOLDER] [--findings FOLDER] [TARGET...]
// npm run fuzz -- --replay FILE TARGET
//
// A fault is input that gives neither a result nor an InputError.
import { copyFileSync, mkdirSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { Fuzzer } from "./fuzzer.ts";

const TURN_MS = 1000;
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    minutes: { type: "string", default: "30" },
    seed: { type: "string", default: `${Date.now() % 1e6}` },
    samples: { type: "string" },
    findings: { type: "string", default: join(tmpdir(), "weir-findings") },
    replay: { type: "string" },
  },
});
const seed = Number(flags.seed);
const known = new Set();

/** Saves the input of a fault, unless one like it has been seen. */
function keep(fuzzer, { target, index }, fault) {
  const likeness = `${target} ${fault
    .split("\n", 2)
    .join()
    .replace(/-?\d[\d.e+]*/g, "")}`;
  if (known.has(likeness)) return;
  known.add(likeness);
  const file = join(flags.findings, `${target}.${seed}-${index}`);
  mkdirSync(flags.findings, { recursive: true });
  copyFileSync(fuzzer.input, file);
  console.log(`${file}\n${fault}\n`);
}

async function takeTurn(fuzzer, target, tally) {
  for (const end = Date.now() + TURN_MS; Date.now() < end; tally.cases++) {
    const job = { target, seed, index: tally.cases };
    const { fault, refusal } = await fuzzer.run(job);
    tally[fault ? "faults" : refusal ? "refused" : "read"]++;
    if (fault) keep(fuzzer, job, fault);
  }
}

async function fuzz(fuzzer, targets) {
  console.log(`Seed ${seed}`);
  const tallies = Object.fromEntries(targets.map((target) => [target, { cases: 0, read: 0, refused: 0, faults: 0 }]));
  for (const end = Date.now() + 60_000 * Number(flags.minutes); Date.now() < end; ) {
    for (const target of targets) await takeTurn(fuzzer, target, tallies[target]);
  }
  console.table(tallies);
  process.exitCode = known.size > 0 ? 1 : 0;
}

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .sort();
const fuzzer = await Fuzzer.start(flags.samples && filesIn(flags.samples));
try {
  const unknown = positionals.find((name) => !fuzzer.targets.includes(name));
  if (unknown) throw new Error(`"${unknown}" is not a target; choose from ${fuzzer.targets.join(", ")}`);
  if (flags.replay) console.log(await fuzzer.run({ target: positionals[0], file: flags.replay }));
  else await fuzz(fuzzer, positionals.length > 0 ? positionals : fuzzer.targets);
} finally {
  fuzzer.stop();
}
