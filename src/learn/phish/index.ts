import type { Model } from "../../model/model.ts";
import type { PhishFitOptions } from "./fit.ts";
import type { LabelledUrl } from "./train.ts";

export type { LabelledUrl, PhishFitOptions };

/** Trains a model for `openPhishJudge` on URLs in memory. `trainModel` does the same for a table of URLs. */
export async function fitPhishModel(urls: readonly LabelledUrl[], options: PhishFitOptions = {}): Promise<Model> {
  return (await import("./train.ts")).fitUrls(urls, options);
}
