import * as v from "valibot";
import type { Stored } from "../../model/predictor.ts";
import type { UrlFacts } from "../url/url-facts.ts";
import { hashNgrams, NGRAM_BUCKETS, type NgramTable } from "./ngrams.ts";
import { SEQUENCES, type Spelling, surprise } from "./spelling.ts";

/** What a model has learned of character n-grams. */
export interface Wording {
  /** Logistic regression on `hostText`. */
  readonly host: NgramTable;
  /** Logistic regression on `pathText`. */
  readonly path: NgramTable;
  /** The logarithm of how many legitimate URLs hold each n-gram, which tells words from random letters. */
  readonly familiar: NgramTable;
  readonly spelling: Spelling;
}

export const WORDING_FEATURES = [
  "host_wording",
  "path_wording",
  "path_familiarity",
  "name_familiarity",
  "subdomain_familiarity",
  "name_surprise",
  "name_mean_surprise",
  "name_spelling",
  "subdomain_mean_surprise",
  "subdomain_spelling",
  "name_wording",
  "subdomain_wording",
  "ending_wording",
];

/** A platform's name is left out, so a customer's site gains no credit from it. */
export function hostText({ labels, url, reputation }: UrlFacts): string {
  if (reputation === "open-place") return "";
  return url.isAddress || url.onPlatform ? labels : `${labels}|${url.ending}`;
}

export function pathText({ path, query }: UrlFacts): string {
  return (path.text.endsWith("/") ? path.text.slice(0, -1) : path.text) + query.text;
}

/** Dividing by the root keeps a long text from growing sure by its length alone. */
export function logOdds({ values, scale }: NgramTable, hashed: Int32Array): number {
  let sum = 0;
  for (let at = 0; at < hashed.length; at++) sum += values[hashed[at]];
  return (sum * scale) / Math.sqrt(hashed.length || 1);
}

const NO_SCORES = { odds: 0, familiarity: 0 };

/** Both tables are read in one loop, so that the processor waits for their memory at the same time. */
function scoresOf({ values, scale }: NgramTable, familiar: NgramTable, text: string): typeof NO_SCORES {
  if (text === "") return NO_SCORES;
  const hashed = hashNgrams(text);
  const counts = familiar.values;
  let odds = 0;
  let seen = 0;
  for (let at = 0; at < hashed.length; at++) {
    odds += values[hashed[at]];
    seen += counts[hashed[at]];
  }
  return { odds: (odds * scale) / Math.sqrt(hashed.length), familiarity: (seen * familiar.scale) / hashed.length };
}

/** The values of `WORDING_FEATURES`. */
export function wordingFeatures(wording: Wording, facts: UrlFacts): number[] {
  const path = scoresOf(wording.path, wording.familiar, pathText(facts));
  const nameScores = scoresOf(wording.host, wording.familiar, facts.name.text);
  const subdomainScores = scoresOf(wording.host, wording.familiar, facts.subdomain.text);
  const name = surprise(wording.spelling, facts.name.text);
  const subdomain = surprise(wording.spelling, facts.subdomain.text);
  return [
    logOdds(wording.host, hashNgrams(hostText(facts))),
    path.odds,
    path.familiarity,
    nameScores.familiarity,
    subdomainScores.familiarity,
    name.total,
    name.mean,
    name.logOdds,
    subdomain.mean,
    subdomain.logOdds,
    nameScores.odds,
    subdomainScores.odds,
    facts.url.onPlatform ? 0 : logOdds(wording.host, hashNgrams(`|${facts.url.ending}`)),
  ];
}

const bytes = (length: number) =>
  v.pipe(
    v.instance(Uint8Array),
    v.check((values) => values.length === length),
  );
const StoredTable = v.pipe(
  v.optional(
    v.object({ values: bytes(NGRAM_BUCKETS), scale: v.pipe(v.number(), v.minValue(0), v.maxValue(1000)) }),
    () => ({
      values: new Uint8Array(NGRAM_BUCKETS),
      scale: 0,
    }),
  ),
  v.transform(({ values, scale }) => ({
    values: new Int8Array(values.buffer, values.byteOffset, values.length),
    scale,
  })),
);

/** A table that is left out is all zeros. */
export const StoredWording = v.object({
  host: StoredTable,
  path: StoredTable,
  familiar: StoredTable,
  spelling: v.optional(bytes(2 * SEQUENCES), () => new Uint8Array(2 * SEQUENCES)),
});

export function storeWording({ host, path, familiar, spelling }: Wording): Stored {
  const store = ({ values, scale }: NgramTable): Stored | undefined =>
    values.some(Boolean) ? { values: new Uint8Array(values), scale } : undefined;
  return { host: store(host), path: store(path), familiar: store(familiar), spelling };
}
