import { allSamples, attackExamples } from "./attack-examples.ts";
import { labRuns, publicRecordings } from "./recorded-traffic.ts";
import { scanExamples } from "./scan-examples.ts";
import { byLearner, byPublisher, bySite } from "./unseen-requests.ts";

let read: ReturnType<typeof allSamples> | undefined;
const samples = () => (read ??= allSamples());

const CHECKS: Readonly<Record<string, () => Promise<unknown>>> = {
  sites: async () => bySite(await samples()),
  publishers: async () => byPublisher(await samples()),
  "attack-learners": async () => byLearner(attackExamples(await samples())),
  "scan-learners": async () => byLearner(await scanExamples()),
  recordings: publicRecordings,
  lab: labRuns,
};

const named = process.argv.slice(2);
for (const name of named.length > 0 ? named : Object.keys(CHECKS)) {
  if (!CHECKS[name]) throw new Error(`there is no check "${name}"; choose from ${Object.keys(CHECKS).join(", ")}`);
  console.log(`\n${name}`);
  await CHECKS[name]();
}
