import { Random } from "../../core/random.ts";
import { hashNgrams, NGRAM_BUCKETS, type NgramTable } from "../../phish/features/ngrams.ts";
import { hostText, pathText, type Wording } from "../../phish/features/wording.ts";
import type { Example } from "./examples.ts";
import { fitSpelling } from "./fit-spelling.ts";

const EPOCHS = 2;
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

function toBytes(numbers: Float32Array, first = 0, step = 1): NgramTable {
  let largest = 0;
  for (let at = first; at < numbers.length; at += step) largest = Math.max(largest, Math.abs(numbers[at]));
  const scale = largest / LARGEST_BYTE || 1;
  const values = new Int8Array(NGRAM_BUCKETS);
  for (let bucket = 0; bucket < NGRAM_BUCKETS; bucket++)
    values[bucket] = Math.round(numbers[first + step * bucket] / scale);
  return { values, scale };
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
  return Array.from({ length: models }, (_, model) => toBytes(state, 2 * model, width));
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

/** How often legitimate URLs hold each n-gram. */
function countNgrams(urls: readonly HashedUrl[]): Float32Array {
  const counts = new Float32Array(NGRAM_BUCKETS);
  for (const { host, path, phishing } of urls) {
    if (phishing) continue;
    for (let at = 0; at < host.length; at++) counts[host[at]]++;
    for (let at = 0; at < path.length; at++) counts[path[at]]++;
  }
  return counts;
}

/** Counts are scaled to one total, so that a fold's table and the whole set's give like values. */
function familiarWithout(left: readonly HashedUrl[], counts: Float32Array, total: number): NgramTable {
  const [logarithms, share] = [countNgrams(left), 1 - left.length / total];
  for (let at = 0; at < counts.length; at++) logarithms[at] = Math.log1p((counts[at] - logarithms[at]) / share);
  return toBytes(logarithms);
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
  const counts = countNgrams(all);
  const named = all.filter(({ names }) => names.length > 0);
  for (let fold = 0; fold <= folds; fold++) {
    const [legitimate, phishing] = [[...popularNames], [] as string[]];
    for (const url of named) if (url.fold !== fold) (url.phishing ? phishing : legitimate).push(...url.names);
    const left = all.filter((url) => url.fold === fold);
    yield {
      host: hosts[fold],
      path: paths[fold],
      familiar: familiarWithout(left, counts, all.length),
      spelling: fitSpelling(legitimate, phishing),
    };
  }
}
