import { allExamples, type HostExample } from "./examples.ts";
import { checkFamilies, checkLearners, checkPublishers } from "./held-out.ts";
import { checkCaptures, checkJitter, checkLab, checkTunnelNames } from "./untrained.ts";

let examples: Promise<HostExample[]> | undefined;
const withExamples = (check: (all: HostExample[]) => Promise<void>) => async (): Promise<void> => {
  examples ??= allExamples();
  await check(await examples);
};

const CHECKS: Record<string, () => Promise<void>> = {
  publishers: withExamples(checkPublishers),
  families: withExamples(checkFamilies),
  learners: withExamples(checkLearners),
  jitter: checkJitter,
  names: checkTunnelNames,
  captures: checkCaptures,
  lab: checkLab,
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CHECKS)) {
  if (!Object.hasOwn(CHECKS, name))
    throw new Error(`no check "${name}"; choose from ${Object.keys(CHECKS).join(", ")}`);
  await CHECKS[name]();
}
