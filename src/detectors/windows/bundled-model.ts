import { packageFile } from "../../core/package-file.ts";
import type { Model } from "../../model/model.ts";
import { loadModel } from "../../model/model-file.ts";

export function loadBundledDetector(): Promise<Model> {
  return loadModel(packageFile("models/detector.weir"));
}
