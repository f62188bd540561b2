import * as v from "valibot";
import type { Stored } from "../../model/predictor.ts";
import type { UrlFacts } from "../url/url-facts.ts";
import { hashNgrams, NGRAM_BUCKETS, type NgramTable, sumNgrams } from "./ngrams.ts";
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
export function hostText({ labels, url, standing }: UrlFacts): string {
  if (standing === "open-place") return "";
  return url.isAddress || url.onPlatform ? labels : `${labels}|${url.ending}`;
}

export function pathText({ path, query }: UrlFacts): string {
  return (path.text.endsWith("/") ? path.text.slice(0, -1) : path.text) + query.text;
}

/** Dividing by the root keeps a long text from growing sure by its length alone. */
export function logOdds(table: NgramTable, hashed: Int32Array): number {
  return sumNgrams(table, hashed) / Math.sqrt(hashed.length || 1);
}

function familiarity({ familiar }: Wording, hashed: Int32Array): number {
  return sumNgrams(familiar, hashed) / (hashed.length || 1);
}

/** The values of `WORDING_FEATURES`. */
export function wordingFeatures(wording: Wording, facts: UrlFacts): number[] {
  const scoresOf = (table: NgramTable, text: string) => {
    const hashed = hashNgrams(text);
    return { odds: logOdds(table, hashed), familiarity: familiarity(wording, hashed) };
  };
  const path = scoresOf(wording.path, pathText(facts));
  const nameScores = scoresOf(wording.host, facts.name.text);
  const subdomainScores = scoresOf(wording.host, facts.subdomain.text);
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
