import { Random } from "../../core/random.ts";
import { hashNgrams, NGRAM_BUCKETS, type NgramTable } from "../../phish/features/ngrams.ts";
import { hostText, pathText, type Wording } from "../../phish/features/wording.ts";
import type { Example } from "./examples.ts";
import { fitSpelling } from "./fit-spelling.ts";

const EPOCHS = 3;
const RATE = 0.25;
/** AdaGrad's starting sum. It makes an n-gram that was seen once or twice move little. */
const DAMPING = 0.02;
const NEGLIGIBLE = 0.001;
const LARGEST_BYTE = 127;

/** A labelled URL with its n-grams hashed once, for all folds and epochs. */
export interface HashedUrl {
  readonly host: Int32Array;
  readonly path: Int32Array;
  readonly phishing: boolean;
  readonly weight: number;
  readonly fold: number;
  /** The labels that count towards spelling: those of a real site's first URL. */
  readonly names: readonly string[];
}

export function hashUrls(examples: readonly Example[], weights: Float32Array, foldOf: Int32Array): HashedUrl[] {
  const sites = new Set<string>();
  return examples.map(({ facts, phishing, madeUp }, row) => {
    const counts = !madeUp && sites.size < sites.add(facts.url.domain).size;
    return {
      host: hashNgrams(hostText(facts)).slice(),
      path: hashNgrams(pathText(facts)).slice(),
      phishing,
      weight: weights[row],
      fold: foldOf[row],
      names: counts ? [facts.name.text, facts.subdomain.text].filter(Boolean) : [],
    };
  });
}

function toBytes(numberAt: (bucket: number) => number): NgramTable {
  const values = new Int8Array(NGRAM_BUCKETS);
  const scale = values.reduce((largest, _, at) => Math.max(largest, Math.abs(numberAt(at))), 0) / LARGEST_BYTE || 1;
  return { values: values.map((_, at) => Math.round(numberAt(at) / scale)), scale };
}

/**
 * Logistic regressions by AdaGrad, without a bias: the trees that read their scores supply that. They are fitted together,
 * with each bucket's weights and sums of squares side by side, since most of the time goes in fetching those from memory.
 */
function fitLogistic(urls: readonly HashedUrl[], part: "host" | "path", models: number, random: Random): NgramTable[] {
  const width = 2 * models;
  const state = new Float32Array(width * NGRAM_BUCKETS);
  const order = urls.filter((url) => url[part].length > 0);
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    for (const url of random.shuffle(order)) {
      for (let model = 0; model < models; model++)
        if (model !== url.fold) learn(state, width, 2 * model, url[part], url);
    }
  }
  return Array.from({ length: models }, (_, model) => toBytes((bucket) => state[width * bucket + 2 * model]));
}

function learn(state: Float32Array, width: number, offset: number, hashed: Int32Array, url: HashedUrl): void {
  const norm = 1 / Math.sqrt(hashed.length);
  let sum = 0;
  for (let at = 0; at < hashed.length; at++) sum += state[width * hashed[at] + offset];
  const gradient = (1 / (1 + Math.exp(-sum * norm)) - Number(url.phishing)) * url.weight * norm;
  if (Math.abs(gradient) < NEGLIGIBLE) return;
  for (let at = 0; at < hashed.length; at++) {
    const weight = width * hashed[at] + offset;
    state[weight + 1] += gradient * gradient;
    state[weight] -= (RATE * gradient) / Math.sqrt(DAMPING + state[weight + 1]);
  }
}

/** Counts are scaled to one total, so that a fold's table and the whole set's give like values. */
function countFamiliar(urls: readonly HashedUrl[], share: number): NgramTable {
  const counts = new Float32Array(NGRAM_BUCKETS);
  for (const { host, path, phishing } of urls) {
    if (phishing) continue;
    for (const bucket of host) counts[bucket]++;
    for (const bucket of path) counts[bucket]++;
  }
  return toBytes((bucket) => Math.log1p(counts[bucket] / share));
}

/** For each fold, what the other folds teach; and last, what all do. `popularNames` adds to the legitimate spelling. */
export function* fitWordings(
  all: readonly HashedUrl[],
  folds: number,
  popularNames: readonly string[],
  seed: number,
): Generator<Wording> {
  const random = new Random(seed);
  const [hosts, paths] = [fitLogistic(all, "host", folds + 1, random), fitLogistic(all, "path", folds + 1, random)];
  for (let fold = 0; fold <= folds; fold++) {
    const urls = all.filter((url) => url.fold !== fold);
    const namesOf = (phishing: boolean): string[] =>
      urls.filter((url) => url.phishing === phishing).flatMap(({ names }) => names);
    yield {
      host: hosts[fold],
      path: paths[fold],
      familiar: countFamiliar(urls, urls.length / all.length),
      spelling: fitSpelling(namesOf(false).concat(popularNames), namesOf(true)),
    };
  }
}
