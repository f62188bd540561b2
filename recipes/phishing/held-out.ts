import { existsSync } from "node:fs";
import { join } from "node:path";
import { loadModel, type Model, openHostJudge, openPhishJudge, raisePhishThreshold, saveModel } from "weir-ids";
import { fitHostModel, HOST_THRESHOLD_ODDS } from "./hosts.ts";
import type { ListedUrl, Names } from "./lists.ts";
import { allowed, fitUrlModel, THRESHOLD_ODDS, type Withheld } from "./recipe.ts";

const RECIPES = {
  urls: { train: fitUrlModel, odds: THRESHOLD_ODDS },
  hosts: { train: fitHostModel, odds: HOST_THRESHOLD_ODDS },
};

export interface Data {
  readonly listed: readonly ListedUrl[];
  readonly names: Names;
  /** A folder in which fitted models are kept, so that other rows or another threshold need no new fit. */
  readonly keep?: string;
}

/** A recipe's model that has not seen what is withheld, at the shipped threshold. */
export async function modelWithout(data: Data, recipe: keyof typeof RECIPES, withheld: Withheld): Promise<Model> {
  const { train, odds } = RECIPES[recipe];
  const name = [recipe, ...(withheld.lists ?? []), withheld.from?.toISOString().slice(0, 10) ?? "all"].join("_");
  const path = data.keep && join(data.keep, `${name}.weir`);
  if (path && existsSync(path)) return raisePhishThreshold(await loadModel(path), odds);
  const model = await train(allowed(data.listed, withheld), data.names, { thresholdOdds: 1 });
  if (path) await saveModel(model, path);
  return raisePhishThreshold(model, odds);
}

/** The model with its last feature, through which the fixed rules act, always zero. */
export function withoutRules(model: Model): Model {
  const predictor: Model["predictor"] = Object.create(model.predictor);
  predictor.predict = (features) =>
    model.predictor.predict({ ...features, columns: features.columns.with(-1, new Float32Array(features.rows)) });
  return { ...model, predictor };
}

/** The shares of the URLs that are flagged, and that are marked for review. */
export async function urlShares(model: Model, urls: readonly ListedUrl[]) {
  const verdicts = (await openPhishJudge(model)).judge(urls.map(({ url }) => url));
  return {
    flagged: verdicts.filter(({ verdict }) => verdict === "phishing").length / urls.length,
    review: verdicts.filter(({ review }) => review).length / urls.length,
  };
}

export async function flaggedHosts(model: Model, hosts: readonly string[]): Promise<number> {
  return (await openHostJudge(model)).judge(hosts).filter(({ phishing }) => phishing).length;
}
