import { setImmediate } from "node:timers/promises";
import { packageFile } from "../../core/package-file.ts";
import type { RunOptions } from "../../core/run-options.ts";
import type { Split } from "../../metrics/splits.ts";
import { loadModel } from "../../model/model-file.ts";
import { Extractor, type Knowledge } from "../../phish/features/extractor.ts";
import { Popularity } from "../../phish/features/popularity.ts";
import { currentLexicon } from "../../phish/lexicon/current.ts";
import { BUNDLED_MODEL } from "../../phish/profile.ts";
import { cleanUrl, NotUrl } from "../../phish/url/clean-url.ts";
import type { Example } from "./examples.ts";
import { fitWordings, hashUrls } from "./fit-wording.ts";

export interface PopularityOptions {
  /** Lists of popular host names. By default a model takes the bundled one's knowledge of which sites are popular. */
  popularNames?: readonly (readonly string[])[];
}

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
  const foldOf = new Int32Array(examples.length);
  for (const [fold, { test }] of folds.entries()) for (const row of test) foldOf[row] = fold;
  const known: Knowledge[] = [];
  onProgress?.({ task: "Learning n-grams", done: 0, total: folds.length + 1 });
  for (const wording of fitWordings(hashUrls(examples, weights, foldOf), folds.length, names, seed)) {
    known.push({ wording, popularity });
    onProgress?.({ task: "Learning n-grams", done: known.length, total: folds.length + 1 });
    await setImmediate();
    signal?.throwIfAborted();
  }
  const unpopular = known.map((knowledge) => ({ ...knowledge, popularity: new Popularity() }));
  const unseen = examples.map(({ madeUp }, row) => (madeUp ? unpopular : known)[foldOf[row]]);
  return { whole: known[folds.length], unseen };
}
