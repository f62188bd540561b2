import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { plannedRuns } from "./catalogue.ts";
import { FACTS_FILE } from "./recordings.ts";
import { Run } from "./rig/run.ts";
import { enterSandbox, OUTPUT } from "./rig/sandbox.ts";

// Records one run. `main.ts` starts this as the first process of new namespaces.
const [name, folder, seed] = process.argv.slice(2);
const plan = (await plannedRuns(Number(seed), name.split(".")[0])).find((run) => run.name === name);
if (!plan) throw new Error(`there is no run named ${name}`);
if (process.pid !== 1) throw new Error('runs are started by "npm run lab", which gives them their own namespaces');

rmSync(folder, { recursive: true, force: true });
mkdirSync(folder);
enterSandbox(folder);

process.on("uncaughtException", (error) => {
  console.error(`${name}: ${error.message.slice(0, 600)}`);
  writeFileSync(join(OUTPUT, "error.txt"), `${error.stack}\n`);
  cpSync("/var/log", join(OUTPUT, "logs"), { recursive: true });
  process.exit(1);
});

const run = new Run(plan);
await run.network.build();
await plan.scenario.play(run);
writeFileSync(join(OUTPUT, FACTS_FILE), `${JSON.stringify(await run.finish())}\n`);
process.exit(0);
