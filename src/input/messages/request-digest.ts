/** What a request says of the way in which its client uses the site. Texts are given as hashes. */
export interface Visit {
  readonly path: number;
  /** The path with its numbers and identifiers left out. */
  readonly pattern: number;
  readonly depth: number;
  /** Of the path, in characters. */
  readonly length: number;
  /** Bits of `Trait`. */
  readonly traits: number;
  /** The user agent, with any forwarded-for addresses. */
  readonly visitor: number;
  /** The sites that the request and its referrer name, or 0. */
  readonly site: number;
  readonly referrer: number;
  /** The path, masked and defanged, if it is not there. Otherwise empty. */
  readonly missed: string;
}

/** The value of a request that is likeliest to be an attack. */
export interface Payload {
  readonly score: number;
  readonly model: string;
  readonly features: Readonly<Record<string, number>>;
  /** Ten bits that are equal for variants of one attack, or 0 for whole code and for what only a referrer repeats. */
  readonly pattern: number;
  /** Like "the parameter id". */
  readonly place: string;
  /** Masked and defanged. Empty if the value is a secret. */
  readonly excerpt: string;
}

/** All that the detectors need of a request. A fleet's sensor sends it in place of the request's text. */
export interface RequestDigest {
  readonly visit: Visit;
  readonly payload?: Payload;
}
