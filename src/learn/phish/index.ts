import type { Model } from "../../model/model.ts";
import type { PhishFitOptions } from "./fit.ts";
import type { LabelledUrl } from "./train.ts";

export type { LabelledUrl, PhishFitOptions };

/** Trains a model for `openPhishJudge` on URLs in memory. `trainModel` does the same for a table of URLs. */
export async function fitPhishModel(urls: readonly LabelledUrl[], options: PhishFitOptions = {}): Promise<Model> {
  return (await import("./train.ts")).fitUrls(urls, options);
}

/** The lowest threshold, as odds, at which a phishing model flags at most `rate` of these legitimate URLs. */
export async function findPhishThreshold(
  model: Model,
  legitimateUrls: readonly string[],
  rate: number,
): Promise<number> {
  return (await import("./threshold.ts")).findThreshold(model, legitimateUrls, rate);
}

/** A phishing model with these odds as its threshold, unless its own is stricter. */
export async function raisePhishThreshold(model: Model, odds: number): Promise<Model> {
  return (await import("./threshold.ts")).raiseThreshold(model, odds);
}
