import { join } from "node:path";
import { saveModel } from "weir-ids";
import { ROOT } from "../../bench/support/inputs.ts";
import { allSamples, attackExamples } from "./attack-examples.ts";
import { fitProfile } from "./fit.ts";
import { scanExamples } from "./scan-examples.ts";

const EXAMPLES = { "web-attack": async () => attackExamples(await allSamples()), "web-scan": scanExamples };
const named = process.argv.slice(2);

for (const profile of ["web-attack", "web-scan"] as const) {
  if (named.length > 0 && !named.includes(profile)) continue;
  const examples = await EXAMPLES[profile]();
  await saveModel(await fitProfile(profile, examples), join(ROOT, `models/${profile}.weir`));
  console.log(`${profile}: ${examples.length} rows, ${examples.filter(({ isAttack }) => isAttack).length} of attacks.`);
}
