import { readdirSync } from "node:fs";
import { cpus } from "node:os";

// Runs the benchmarks named on the command line, or all of them.
const available = readdirSync(import.meta.dirname).flatMap((file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? []);
const wanted = process.argv.length > 2 ? process.argv.slice(2) : available;

console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}`);
for (const name of wanted) {
  if (!available.includes(name)) throw new Error(`no benchmark "${name}"; choose from ${available.join(", ")}`);
  console.log(`\n${name}`);
  await import(`./${name}.bench.ts`);
}
