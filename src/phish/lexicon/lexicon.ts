import * as v from "valibot";
import { Brands } from "./brands.ts";
import { WordFinder, words } from "./word-finder.ts";

const MOST_LIST_CHARACTERS = 1 << 17;
const List = v.pipe(v.string(), v.maxLength(MOST_LIST_CHARACTERS));

/** Each list is text, with white space between its entries. */
export const WordLists = v.object({
  /** One owner a line: the names that phishing borrows, a colon, then its domains. Reasons name the first domain. */
  brands: List,
  /** Widely used sites that are not often imitated by name, or whose name is an everyday word. */
  sites: List,
  /** Hosts that give subdomains to writers and projects, where the visitor is seldom shown a form. */
  publishers: List,
  /** Hosts that give a subdomain to anyone, beside those in the private part of the public suffix list. */
  platforms: List,
  /** Platforms on which people name a site after a handle or a project, or keep the name that they were given. */
  developerPlatforms: v.optional(List, ""),
  shorteners: List,
  /** Services that rewrite the links in mail. Some carry the first address inside the new one, and the rest hide it. */
  gateways: List,
  /** Where anyone can publish on a well-known site: a host, with its subdomains, and optionally the start of a path. */
  openPlaces: List,
  /** Words that ask for an account. Like the lure words, they are matched anywhere in a word. */
  signInWords: List,
  /** Words that press for action, or speak of money, parcels or a mailbox. */
  lureWords: List,
  /** Endings that cost little or nothing and that registries' abuse reports name year after year. */
  cheapEndings: List,
});
export type WordLists = v.InferOutput<typeof WordLists>;

const setOf = (...lists: string[]): ReadonlySet<string> => new Set(lists.flatMap(words));

/** What is known of names and words without training, ready for looking up. */
export class Lexicon {
  readonly brands: Brands;
  readonly wellKnown: ReadonlySet<string>;
  readonly publishers: ReadonlySet<string>;
  /** The publishers too. */
  readonly platforms: ReadonlySet<string>;
  readonly developerPlatforms: ReadonlySet<string>;
  readonly shorteners: ReadonlySet<string>;
  readonly gateways: ReadonlySet<string>;
  readonly openPlaces: readonly { host: string; subdomains: string; path: string }[];
  readonly signInWords: ReadonlySet<string>;
  /** Finds the sign-in words too. */
  readonly lures: WordFinder;
  readonly cheapEndings: ReadonlySet<string>;

  constructor(readonly lists: WordLists) {
    this.brands = new Brands(lists.brands);
    this.wellKnown = new Set([...this.brands.all.flatMap(({ domains }) => domains), ...words(lists.sites)]);
    this.publishers = setOf(lists.publishers);
    this.platforms = setOf(lists.publishers, lists.platforms);
    this.developerPlatforms = setOf(lists.developerPlatforms);
    this.shorteners = setOf(lists.shorteners);
    this.gateways = setOf(lists.gateways);
    this.openPlaces = words(lists.openPlaces).map((place) => {
      const [host] = place.split("/");
      return { host, subdomains: `.${host}`, path: place.slice(host.length) };
    });
    this.signInWords = setOf(lists.signInWords);
    this.lures = new WordFinder([...this.signInWords, ...words(lists.lureWords)]);
    this.cheapEndings = setOf(lists.cheapEndings);
  }
}
