import { setImmediate } from "node:timers/promises";
import { packageFile } from "../../core/package-file.ts";
import { deriveSeed } from "../../core/random.ts";
import type { RunOptions } from "../../core/run-options.ts";
import type { Split } from "../../metrics/splits.ts";
import { loadModel } from "../../model/model-file.ts";
import { Extractor, type Knowledge } from "../../phish/features/extractor.ts";
import { Popularity } from "../../phish/features/popularity.ts";
import { currentLexicon } from "../../phish/lexicon/current.ts";
import { BUNDLED_MODEL } from "../../phish/profile.ts";
import { cleanUrl, NotUrl } from "../../phish/url/clean-url.ts";
import type { Example } from "./examples.ts";
import { fitWording, hashUrls } from "./fit-wording.ts";

export interface PopularityOptions {
  /** Lists of popular host names. By default a model takes the bundled one's knowledge of which sites are popular. */
  popularNames?: readonly (readonly string[])[];
}

/** Phishing sites with a disguised brand in their name, from which the trees can learn what that is worth. */
const ENOUGH_LOOK_ALIKES = 1000;

async function learnPopularity({ popularNames }: PopularityOptions, examples: readonly Example[]) {
  if (!popularNames)
    return { popularity: new Extractor(await loadModel(packageFile(BUNDLED_MODEL))).popularity, names: [] };
  const lists = popularNames.map((list) =>
    list.map((name) => cleanUrl(name, currentLexicon())).flatMap((url) => (url instanceof NotUrl ? [] : url)),
  );
  const names = new Map(lists.flat().map(({ domain, name }) => [domain, name]));
  // No example may be scored by a spelling that was learned from its own name.
  for (const { facts } of examples) names.delete(facts.url.domain);
  return { popularity: Popularity.count(lists), names: [...names.values()] };
}

/** What is learned from all examples, and for each example what is learned without its fold. */
export async function fitKnowledge(
  examples: readonly Example[],
  weights: Float32Array,
  folds: readonly Split[],
  options: PopularityOptions & RunOptions & { seed: number },
): Promise<{ whole: Knowledge; unseen: Knowledge[] }> {
  const { seed, signal, onProgress } = options;
  const { popularity, names } = await learnPopularity(options, examples);
  const lookAlikes = examples.filter(({ facts, phishing }) => phishing && facts.imitation?.disguised);
  const learnedLookAlikes = new Set(lookAlikes.map(({ facts }) => facts.url.domain)).size >= ENOUGH_LOOK_ALIKES;
  const hashed = hashUrls(examples, weights);
  const unseen = new Array<Knowledge>(examples.length);
  for (const [fold, { train, test }] of folds.entries()) {
    onProgress?.({ task: "Learning n-grams", done: fold, total: folds.length + 1 });
    const urls = Array.from(train, (row) => hashed[row]);
    const wording = fitWording(urls, train.length / hashed.length, names, deriveSeed(seed, fold));
    const [real, madeUp] = [popularity, new Popularity()].map((popularity) => ({
      wording,
      popularity,
      learnedLookAlikes,
    }));
    for (const row of test) unseen[row] = examples[row].madeUp ? madeUp : real;
    await setImmediate();
    signal?.throwIfAborted();
  }
  const wording = fitWording(hashed, 1, names, deriveSeed(seed, folds.length));
  return { whole: { wording, popularity, learnedLookAlikes }, unseen };
}
