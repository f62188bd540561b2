import { join } from "node:path";
import { detectorSettings, HOST_WINDOWS_PROFILE, saveModel } from "weir-ids";
import { ROOT } from "../../bench/support/inputs.ts";
import { allRecordings } from "./all-recordings.ts";
import { fitModels } from "./fit.ts";

for (const model of await fitModels(await allRecordings())) {
  const name = model.profile === HOST_WINDOWS_PROFILE ? "detector" : model.profile;
  await saveModel(model, join(ROOT, `models/${name}.weir`));
  const { threshold, thresholds, recordThresholds } = detectorSettings(model);
  console.log(`${name}: ${model.provenance.rows} rows, threshold ${threshold}.`, { thresholds, recordThresholds });
}
