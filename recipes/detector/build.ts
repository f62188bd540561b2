import { join } from "node:path";
import { detectorSettings, saveModel } from "weir-ids";
import { ROOT } from "../../bench/support/inputs.ts";
import { fitDetector } from "./fit.ts";
import { generatedRecordings } from "./generated.ts";
import { publicRecordings } from "./public-captures.ts";

const model = await fitDetector([...generatedRecordings(), ...publicRecordings()]);
await saveModel(model, join(ROOT, "models/detector.weir"));
const { threshold, recordThresholds } = detectorSettings(model);
console.log(
  `Trained on ${model.provenance.rows} windows; thresholds: packets ${threshold}, records ${JSON.stringify(recordThresholds)}.`,
);
