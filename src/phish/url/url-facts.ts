import { unescape as decodePercents } from "node:querystring";
import type { Brand, Imitation } from "../lexicon/brands.ts";
import type { Lexicon } from "../lexicon/lexicon.ts";
import { type CleanUrl, cleanUrl, NotUrl } from "./clean-url.ts";
import { destinationOf, onlyForwards } from "./forwarding.ts";
import { asCustomerSite, type Reputation, reputationOf } from "./reputation.ts";
import { shapeOf, type TextShape } from "./text-shape.ts";

/** One part of a URL, and what is found in it. */
export interface Part {
  /** Decoded and in lower case. */
  readonly text: string;
  readonly shape: TextShape;
  readonly lures: readonly string[];
  readonly brand: Brand | undefined;
}

/** All that is read from a URL. Features and reasons both derive from it, so they cannot disagree. */
export interface UrlFacts {
  readonly url: CleanUrl;
  /** What it was read with. */
  readonly lexicon: Lexicon;
  /** The host of the link itself, where that is a well-known site and carries `url` inside it. */
  readonly forwarder: string | undefined;
  /** Where a page saved from the link was served. */
  readonly pageUrl: CleanUrl;
  readonly reputation: Reputation;
  /** The labels that the site's owner chose: the subdomain and the name. */
  readonly labels: string;
  readonly name: Part;
  readonly subdomain: Part;
  readonly path: Part;
  readonly query: Part;
  readonly imitation: Imitation | undefined;
}

/** What lies further into a path or query is a payload, and reading it would let one URL take any time. */
const READ_CHARACTERS = 400;
const PRIVATE_ADDRESS = /^(?:10|127|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.|^\[(?:::1\]|f[cd]\w\w:)/;
const EMPTY: Part = { text: "", shape: shapeOf(""), lures: [], brand: undefined };

function partOf(written: string, domain: string, { lures, brands }: Lexicon): Part {
  if (written === "") return EMPTY;
  const start = written.slice(0, READ_CHARACTERS);
  const decoded = start.includes("%") ? decodePercents(start) : start;
  const text = decoded.toLowerCase();
  return { text, shape: shapeOf(decoded), lures: lures.find(text), brand: brands.borrowed(text, domain) };
}

export function readUrl(text: string, lexicon: Lexicon): UrlFacts | NotUrl {
  const link = cleanUrl(text, lexicon);
  return link instanceof NotUrl ? link : factsOf(link, lexicon);
}

export function factsOf(link: CleanUrl, lexicon: Lexicon): UrlFacts {
  const destination = destinationOf(link, lexicon);
  const url = asCustomerSite(destination);
  const reputation = reputationOf(url, lexicon);
  const labels = url.subdomain ? `${url.subdomain}.${url.name}` : url.name;
  return {
    url,
    lexicon,
    forwarder: destination === link ? undefined : link.host,
    pageUrl: destination === link || onlyForwards(link) ? url : link,
    reputation,
    labels,
    name: partOf(url.name, url.domain, lexicon),
    subdomain: partOf(url.subdomain, url.domain, lexicon),
    path: partOf(url.path.slice(1), url.domain, lexicon),
    query: partOf(url.query, url.domain, lexicon),
    imitation: reputation === "unknown" ? lexicon.brands.imitated(labels) : undefined,
  };
}

/** Whether something like a well-known site's name stands before an `@`, where people take it for the host. */
export function hasDecoyCredentials({ url, lexicon }: UrlFacts): boolean {
  if (url.credentials === "") return false;
  const decoy = url.credentials.toLowerCase().split(":")[0];
  return (
    /\.(?:com|net|org|gov|co)\b/.test(decoy) ||
    (decoy.includes(".") && lexicon.brands.borrowed(decoy, url.domain) !== undefined)
  );
}

export function isPrivateAddress({ isAddress, host }: Pick<CleanUrl, "isAddress" | "host">): boolean {
  return isAddress && PRIVATE_ADDRESS.test(host);
}

/**
 * Whether the URL is a shared document, a short link or a device on the user's own network, with no brand and hardly a
 * lure word: honest ones and phishing look the same.
 */
export function isOpaque({ url, lexicon, reputation, path, query }: UrlFacts): boolean {
  // A gateway's code holds words by chance.
  if (lexicon.gateways.has(url.domain)) return true;
  const shared = reputation === "open-place" || lexicon.shorteners.has(url.domain) || isPrivateAddress(url);
  return shared && path.lures.length + query.lures.length <= 1 && !path.brand && !query.brand;
}
