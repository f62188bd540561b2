import { generatedRecordings } from "./generated.ts";
import { publicRecordings } from "./public-captures.ts";
import { checkUnseenPublishers } from "./unseen-publishers.ts";
import { checkGeneratedAttacks, checkQuietDay } from "./unseen-seeds.ts";

const CHECKS: Record<string, () => Promise<void>> = {
  publishers: () => checkUnseenPublishers([...generatedRecordings(), ...publicRecordings()]),
  day: checkQuietDay,
  attacks: checkGeneratedAttacks,
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CHECKS)) {
  if (!Object.hasOwn(CHECKS, name))
    throw new Error(`no check "${name}"; choose from ${Object.keys(CHECKS).join(", ")}`);
  await CHECKS[name]();
}
