import * as v from "valibot";
import { InputError } from "../core/errors.ts";
import type { Stored } from "../model/predictor.ts";
import { hashNgrams, NGRAM_BUCKETS, type NgramTable, sumNgrams } from "./ngrams.ts";
import type { UrlFacts } from "./url-facts.ts";

/** What a model has learned of character n-grams. */
export interface Wording {
  /** Logistic regression on `hostText`. */
  readonly host: NgramTable;
  /** Logistic regression on `pathText`. */
  readonly path: NgramTable;
  /** The logarithm of how many legitimate URLs hold each n-gram, which tells words from random letters. */
  readonly familiar: NgramTable;
}

export const WORDING_FEATURES = [
  "host_wording",
  "path_wording",
  "path_familiarity",
  "name_familiarity",
  "subdomain_familiarity",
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
  const host = logOdds(wording.host, hashNgrams(hostText(facts)));
  const path = hashNgrams(pathText(facts));
  return [
    host,
    logOdds(wording.path, path),
    familiarity(wording, path),
    familiarity(wording, hashNgrams(facts.name.text)),
    familiarity(wording, hashNgrams(facts.subdomain.text)),
  ];
}

const StoredTable = v.pipe(
  v.object({
    values: v.pipe(
      v.instance(Uint8Array),
      v.check((values) => values.length === NGRAM_BUCKETS),
    ),
    scale: v.pipe(v.number(), v.minValue(0), v.maxValue(1000)),
  }),
  v.transform(({ values, scale }) => ({
    values: new Int8Array(values.buffer, values.byteOffset, values.length),
    scale,
  })),
);
const StoredWording = v.object({ host: StoredTable, path: StoredTable, familiar: StoredTable });

export function storeWording({ host, path, familiar }: Wording): Stored {
  const store = ({ values, scale }: NgramTable): Stored => ({ values: new Uint8Array(values), scale });
  return { host: store(host), path: store(path), familiar: store(familiar) };
}

export function restoreWording(stored: unknown): Wording {
  const result = v.safeParse(StoredWording, stored);
  if (result.success) return result.output;
  throw new InputError("the phishing model's n-gram tables are malformed; train it again");
}
