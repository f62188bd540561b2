import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Tinypool } from "tinypool";
import { decodeModel, type Model, openPhishJudge, raisePhishThreshold } from "weir-ids";
import type { ListedUrl, Names } from "./lists.ts";
import type { Withheld } from "./recipe.ts";

export interface Data {
  readonly listed: readonly ListedUrl[];
  readonly names: Names;
}

/** Fits models side by side, since most of a fit runs on one thread. */
export class HeldOutModels {
  private readonly pool: Tinypool;

  /** `keep` is a folder for the fitted models, so that other rows or another threshold need no new fit. */
  constructor(
    data: Data,
    threads: number,
    private readonly keep?: string,
  ) {
    this.pool = new Tinypool({
      filename: new URL("fit-thread.mjs", import.meta.url).href,
      minThreads: 0,
      maxThreads: threads,
      workerData: data,
      resourceLimits: { maxYoungGenerationSizeMb: 192, maxOldGenerationSizeMb: 4096 },
    });
  }

  /** The model of URLs as it is when it has not seen what is withheld. */
  async without(withheld: Withheld, odds: number): Promise<Model> {
    const name = ["urls", ...(withheld.lists ?? []), withheld.from?.toISOString().slice(0, 10) ?? "all"].join("_");
    const path = this.keep && join(this.keep, `${name}.weir`);
    const bytes = path && existsSync(path) ? readFileSync(path) : await this.pool.run(withheld);
    if (path) writeFileSync(path, bytes);
    return raisePhishThreshold(await decodeModel(bytes), odds);
  }

  close(): Promise<void> {
    return this.pool.destroy();
  }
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
