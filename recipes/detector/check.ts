import { loadBundledDetector } from "weir-ids";
import { EXPORT_STYLES, type ExportStyle } from "../../generator/exporter.ts";
import { fitDetector } from "./fit.ts";
import { generatedRecordings } from "./generated.ts";
import { publicRecordings } from "./public-captures.ts";
import { checkRealExporters } from "./real-exporters.ts";
import { checkUnseenPublishers } from "./unseen-publishers.ts";
import { checkGeneratedAttacks, checkQuietDay } from "./unseen-seeds.ts";

async function inEachStyle(check: (style: ExportStyle) => Promise<void>): Promise<void> {
  for (const style of EXPORT_STYLES) {
    console.log(`From ${style} records:`);
    await check(style);
  }
}

const CHECKS: Record<string, () => Promise<void>> = {
  publishers: () => checkUnseenPublishers([...generatedRecordings(), ...publicRecordings()]),
  day: () => checkQuietDay(),
  attacks: () => checkGeneratedAttacks(),
  "records-day": () => inEachStyle(checkQuietDay),
  "records-attacks": () => inEachStyle(checkGeneratedAttacks),
  exporters: async () =>
    checkRealExporters({
      "The bundled model": await loadBundledDetector(),
      "A model of generated traffic alone": await fitDetector(generatedRecordings()),
    }),
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CHECKS)) {
  if (!Object.hasOwn(CHECKS, name))
    throw new Error(`no check "${name}"; choose from ${Object.keys(CHECKS).join(", ")}`);
  await CHECKS[name]();
}
