import * as v from "valibot";
import { InputError } from "../../core/errors.ts";
import type { Model } from "../../model/model.ts";
import { RULE_VERDICT } from "../../model/phish/phish.predictor.ts";
import type { Features } from "../../model/predictor.ts";
import { sharedArray } from "../../table/arrays.ts";
import { Lexicon, WordLists } from "../lexicon/lexicon.ts";
import { FIRST_LISTS } from "../lexicon/lists/first.ts";
import { PAGE_FEATURES, type PageEvidence } from "../page/page-evidence.ts";
import { PHISH_PROFILE } from "../profile.ts";
import { NotUrl } from "../url/clean-url.ts";
import { hasDecoyCredentials, isOpaque, type UrlFacts } from "../url/url-facts.ts";
import { Popularity } from "./popularity.ts";
import { URL_FEATURES } from "./url-features.ts";
import { StoredWording, WORDING_FEATURES, type Wording, wordingFeatures } from "./wording.ts";

/** A URL to judge or to learn from, and its page where one was saved. */
export interface Subject {
  readonly facts: UrlFacts | NotUrl;
  readonly page?: PageEvidence;
}

/** What a model knows beside its trees. */
export interface Knowledge {
  readonly wording: Wording;
  readonly popularity: Popularity;
}

/** The last column of every model, which the learner does not see. Stored models know it by this name. */
export const RULE_VERDICT_COLUMN = "ruling";

/** Every feature is taken of this many URLs in turn, while they are in the processor's cache. */
const CACHED_URLS = 128;

const MEASURES = Object.entries(URL_FEATURES).map(([name, measure]) => ({ name, measure }));
const knownPlaces = new WeakMap<readonly string[], Map<string, number>>();

/** Remembered, since a detector asks about a name or two at a time. */
function placesOf(names: readonly string[]): Map<string, number> {
  const places = knownPlaces.get(names) ?? new Map(names.map((name, place) => [name, place]));
  knownPlaces.set(names, places);
  return places;
}

export function featureNames(withPages: boolean): string[] {
  return [...WORDING_FEATURES, "popularity", ...Object.keys(URL_FEATURES), ...(withPages ? PAGE_FEATURES : [])];
}

function ruleVerdictOf(facts: UrlFacts | NotUrl, { popularity }: Knowledge): number {
  if (facts instanceof NotUrl) return RULE_VERDICT.notUrl;
  if (facts.reputation === "well-known") return RULE_VERDICT.legitimate;
  if (hasDecoyCredentials(facts)) return RULE_VERDICT.phishing;
  // A model misses plain look-alikes, which the feeds seldom hold. Popularity excuses a site's name, not its subdomains.
  const { imitation, name, url } = facts;
  if (imitation?.disguised && !(name.text.includes(imitation.word) && popularity.of(url) > 0))
    return RULE_VERDICT.phishing;
  return isOpaque(facts) ? RULE_VERDICT.opaque : RULE_VERDICT.none;
}

/**
 * The one extractor, for training and for judging: the named features, then the rule verdict. Training gives each row what was
 * learned without it.
 */
export function extractFeatures(
  subjects: readonly Subject[],
  names: readonly string[],
  knowledgeFor: (row: number) => Knowledge,
): Features {
  const rows = subjects.length;
  const cells = sharedArray(Float32Array, rows * (names.length + 1)).fill(Number.NaN);
  const columns = [...names, RULE_VERDICT_COLUMN].map((_, column) =>
    cells.subarray(column * rows, (column + 1) * rows),
  );
  const places = placesOf(names);
  const columnOf = (name: string): Float32Array | undefined => columns[places.get(name) ?? columns.length];
  const wordingColumns = WORDING_FEATURES.map(columnOf);
  const popularityColumn = columnOf("popularity");
  const pageColumns = PAGE_FEATURES.map(columnOf);
  const urls: UrlFacts[] = [];
  const urlRows: number[] = [];
  subjects.forEach(({ facts, page }, row) => {
    const knowledge = knowledgeFor(row);
    columns[names.length][row] = ruleVerdictOf(facts, knowledge);
    if (facts instanceof NotUrl) return;
    urls.push(facts);
    urlRows.push(row);
    const values = wordingFeatures(knowledge.wording, facts);
    for (let at = 0; at < values.length; at++) {
      const column = wordingColumns[at];
      if (column) column[row] = values[at];
    }
    if (popularityColumn) popularityColumn[row] = knowledge.popularity.of(facts.url);
    if (page) for (const [at, name] of PAGE_FEATURES.entries()) pageColumns[at]?.fill(page[name], row, row + 1);
  });
  for (let start = 0; start < urls.length; start += CACHED_URLS) {
    const end = Math.min(urls.length, start + CACHED_URLS);
    for (const { name, measure } of MEASURES) {
      const column = columnOf(name);
      if (column) for (let at = start; at < end; at++) column[urlRows[at]] = +measure(urls[at]);
    }
  }
  return { rows, columns, categoryCounts: columns.map(() => 0) };
}

/** The defaults are those of the first release, whose models hold only their wording. */
const Attachments = v.object({
  wording: StoredWording,
  lists: v.optional(WordLists, FIRST_LISTS),
  popularSites: v.optional(v.instance(Uint32Array)),
});

/** The extractor as one model needs it. */
export class Extractor implements Knowledge {
  readonly lexicon: Lexicon;
  readonly wording: Wording;
  readonly popularity: Popularity;
  readonly readsPages: boolean;
  private readonly names: readonly string[];

  constructor({ profile, columns, attachments }: Model, name = "the model") {
    this.names = columns.slice(0, -1).map((column) => column.name);
    const known = new Set(featureNames(true));
    if (
      profile !== PHISH_PROFILE ||
      columns.at(-1)?.name !== RULE_VERDICT_COLUMN ||
      !this.names.every((one) => known.delete(one))
    ) {
      throw new InputError(
        `${name} cannot judge URLs; make one that can with \`weir train\` on a table of URLs and labels`,
      );
    }
    const stored = v.safeParse(Attachments, attachments);
    if (!stored.success) throw new InputError(`${name} has malformed n-gram tables or word lists; train it again`);
    this.lexicon = new Lexicon(stored.output.lists);
    this.wording = stored.output.wording;
    this.popularity = new Popularity(stored.output.popularSites);
    this.readsPages = PAGE_FEATURES.some((feature) => this.names.includes(feature));
  }

  extract(subjects: readonly Subject[]): Features {
    return extractFeatures(subjects, this.names, () => this);
  }
}
