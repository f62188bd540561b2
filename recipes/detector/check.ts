import { EXPORT_STYLES, type ExportStyle } from "../../generator/exporter.ts";
import { allRecordings } from "./all-recordings.ts";
import { fitModels } from "./fit.ts";
import { type Fold, fitFolds } from "./folds.ts";
import { generatedRecordings } from "./generated.ts";
import { labExamples } from "./lab-runs.ts";
import { checkRealExporters } from "./real-exporters.ts";
import { checkUnderLoad } from "./under-load.ts";
import { checkNewRecordings, checkUnseenPrograms } from "./unseen-programs.ts";
import { checkUnseenPublishers } from "./unseen-publishers.ts";
import { checkGeneratedAttacks, checkQuietDay } from "./unseen-seeds.ts";
import { checkOrdinaryTraffic, checkPrograms, checkPublicServer } from "./untrained-traffic.ts";

async function inEachStyle(check: (style: ExportStyle) => Promise<void>): Promise<void> {
  for (const style of EXPORT_STYLES) {
    console.log(`From ${style} records:`);
    await check(style);
  }
}

let fitted: Promise<Fold[]> | undefined;
const folds = (): Promise<Fold[]> => (fitted ??= allRecordings().then(fitFolds));

const CHECKS: Record<string, () => Promise<void>> = {
  lab: async () => checkUnseenPrograms(await folds()),
  "new-lab": checkNewRecordings,
  publishers: async () => checkUnseenPublishers(await folds()),
  programs: checkPrograms,
  ordinary: checkOrdinaryTraffic,
  server: checkPublicServer,
  load: async () => checkUnderLoad(),
  day: () => checkQuietDay(),
  attacks: () => checkGeneratedAttacks(),
  "records-day": () => inEachStyle(checkQuietDay),
  "records-attacks": () => inEachStyle(checkGeneratedAttacks),
  exporters: async () =>
    checkRealExporters({
      "The bundled models": [],
      "Models of the lab and generated traffic alone": await fitModels([
        ...(await generatedRecordings()),
        ...(await labExamples()),
      ]),
    }),
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CHECKS)) {
  if (!Object.hasOwn(CHECKS, name))
    throw new Error(`no check "${name}"; choose from ${Object.keys(CHECKS).join(", ")}`);
  await CHECKS[name]();
}
