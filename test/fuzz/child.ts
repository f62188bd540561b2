// The process that readers run in, so that a crash or a hang is the end of one case and not of the run.
import { readFileSync, writeFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { deriveSeed, Random } from "weir-ids";
import { judge } from "./oracle.ts";
import { ANALYZER_TARGETS } from "./targets/analyzers.ts";
import { FLEET_TARGETS } from "./targets/fleet.ts";
import { MODEL_TARGETS } from "./targets/models.ts";
import { PHISH_TARGETS } from "./targets/phish.ts";
import { SERVICE_TARGETS } from "./targets/services.ts";
import { TABLE_TARGETS } from "./targets/tables.ts";
import { TRAFFIC_TARGETS } from "./targets/traffic.ts";

/**
 * Each has `seeds()`, sound inputs; `mutate(bytes, random, seeds)`; `read(path, bytes)`, which takes an input as far as
 * a command would; and perhaps `samples`, a pattern for the names of real files that may serve as further seeds.
 */
const TARGETS = {
  ...TRAFFIC_TARGETS,
  ...ANALYZER_TARGETS,
  ...TABLE_TARGETS,
  ...MODEL_TARGETS,
  ...PHISH_TARGETS,
  ...SERVICE_TARGETS,
  ...FLEET_TARGETS,
};
const SAMPLE_BYTES = 1 << 15;
const [path, sampleList] = process.argv.slice(2);
const sampleFiles = JSON.parse(readFileSync(sampleList, "utf8"));

function once(make) {
  const made = new Map();
  return (key) => made.get(key) ?? made.set(key, make(key)).get(key);
}

const seedsOf = once((name) => TARGETS[name].seeds().map((seed) => Buffer.from(seed)));
const samplesOf = once((name) => sampleFiles.filter((file) => TARGETS[name].samples?.test(file)));

/** The start of a real file, ending with a line if it is text. Parquet is read from its end, so it stays whole. */
const sampleFrom = once((file) => {
  const bytes = file.endsWith(".gz") ? gunzipSync(readFileSync(file)) : readFileSync(file);
  if (file.endsWith(".parquet")) return bytes;
  return Buffer.from(bytes.subarray(0, bytes.indexOf("\n", SAMPLE_BYTES) + 1 || 2 * SAMPLE_BYTES));
});

/** The first cases are the seeds as they are. Each later one depends only on `seed` and `index`. */
function inputFor({ target, seed, index }) {
  const [seeds, samples, random] = [seedsOf(target), samplesOf(target), new Random(deriveSeed(seed, index))];
  if (index < seeds.length) return seeds[index];
  const original = samples.length > 0 && random.below(3) === 0 ? sampleFrom(random.pick(samples)) : random.pick(seeds);
  return TARGETS[target].mutate(original, random, seeds);
}

process.on("message", async (job) => {
  const bytes = job.file ? readFileSync(job.file) : inputFor(job);
  writeFileSync(path, bytes);
  const outcome = await judge(() => TARGETS[job.target].read(path, bytes));
  const isSeed = job.index < seedsOf(job.target).length;
  process.send(isSeed && outcome.refusal ? { fault: `a sound input is refused: ${outcome.refusal}` } : outcome);
});
process.send(Object.keys(TARGETS));
