import { InputError } from "../core/errors.ts";
import type { Model } from "../model/model.ts";
import { RULING } from "../model/phish/phish.predictor.ts";
import type { Features } from "../model/predictor.ts";
import { sharedArray } from "../table/arrays.ts";
import { NotUrl } from "./clean-url.ts";
import { PAGE_FEATURES, type PageEvidence } from "./page-evidence.ts";
import { PHISH_PROFILE } from "./profile.ts";
import { hasDecoyCredentials, isOpaque, type UrlFacts } from "./url-facts.ts";
import { URL_FEATURES } from "./url-features.ts";
import { restoreWording, WORDING_FEATURES, type Wording, wordingFeatures } from "./wording.ts";

/** A URL to judge or to learn from, and its page where one was saved. */
export interface Subject {
  readonly facts: UrlFacts | NotUrl;
  readonly page?: PageEvidence;
}

const URL_MEASURES = Object.values(URL_FEATURES);

export function featureNames(withPages: boolean): string[] {
  return [...WORDING_FEATURES, ...Object.keys(URL_FEATURES), ...(withPages ? PAGE_FEATURES : []), "ruling"];
}

export function rulingOf(facts: UrlFacts | NotUrl): number {
  if (facts instanceof NotUrl) return RULING.notUrl;
  if (facts.standing === "well-known") return RULING.legitimate;
  if (facts.imitation?.disguised || hasDecoyCredentials(facts)) return RULING.phishing;
  return isOpaque(facts) ? RULING.opaque : RULING.none;
}

/** The one extractor, for training and for judging. Training gives each row the wording that was learned without it. */
export function extractFeatures(
  subjects: readonly Subject[],
  wordingFor: (row: number) => Wording,
  withPages: boolean,
): Features {
  const rows = subjects.length;
  const names = featureNames(withPages);
  const cells = sharedArray(Float32Array, rows * names.length).fill(Number.NaN);
  const columns = names.map((_, column) => cells.subarray(column * rows, (column + 1) * rows));
  subjects.forEach(({ facts, page }, row) => {
    columns[names.length - 1][row] = rulingOf(facts);
    if (facts instanceof NotUrl) return;
    let column = 0;
    for (const value of wordingFeatures(wordingFor(row), facts)) columns[column++][row] = value;
    for (const measure of URL_MEASURES) columns[column++][row] = Number(measure(facts));
    if (withPages && page) for (const name of PAGE_FEATURES) columns[column++][row] = page[name];
  });
  return { rows, columns, categoryCounts: names.map(() => 0) };
}

/** The extractor as one model needs it. */
export class Extractor {
  readonly wording: Wording;
  readonly readsPages: boolean;

  constructor({ profile, columns, attachments }: Model, name = "the model") {
    const given = `${columns.map((column) => column.name)}`;
    this.readsPages = given === `${featureNames(true)}`;
    if (profile !== PHISH_PROFILE || !(this.readsPages || given === `${featureNames(false)}`)) {
      throw new InputError(
        `${name} cannot judge URLs; make one that can with \`weir train\` on a table of URLs and labels`,
      );
    }
    this.wording = restoreWording(attachments.wording);
  }

  extract(subjects: readonly Subject[]): Features {
    return extractFeatures(subjects, () => this.wording, this.readsPages);
  }
}
