import { hashNgrams } from "./features/ngrams.ts";
import type { Popularity } from "./features/popularity.ts";
import { SYSTEM_FOLDER, URL_FEATURES } from "./features/url-features.ts";
import { logOdds, type Wording } from "./features/wording.ts";
import { describeRespelling } from "./lexicon/look-alikes.ts";
import { hasDecoyCredentials, isOpaque, isPrivateAddress, type Part, type UrlFacts } from "./url/url-facts.ts";

type Finding = string | false | undefined;

const QUOTED_CHARACTERS = 40;
const QUOTED_WORDS = 3;
const TELLING_LOG_ODDS = 1;
const LONG_CODE = 20;
const MANY = 3;
const PATH_MARKS = /[/?&#]/;
/** A score over this is near enough to the threshold to deserve a look. */
const REVIEW_SCORE = 0.35;

const quote = (text: string): string =>
  `"${text.length > QUOTED_CHARACTERS ? `${text.slice(0, QUOTED_CHARACTERS)}…` : text}"`;
const quoteSome = (words: readonly string[]): string =>
  words.length === 1 ? quote(words[0]) : words.slice(0, QUOTED_WORDS).map(quote).join(", ");

const luresOf = (one: Part, other: Part): readonly string[] =>
  other.lures.length === 0 ? one.lures : [...new Set([...one.lures, ...other.lures])];

function brandFinding(place: string, { brand }: Part, domain: string): Finding {
  return brand && `the ${place} names ${brand.name}, but the site is ${domain}, not ${brand.domains[0]}`;
}

/** Where the link really leads. These are told whatever the verdict. */
function destination(facts: UrlFacts): Finding[] {
  const { url, forwarder, reputation, lexicon } = facts;
  return [
    forwarder && `the link to ${forwarder} carries an address on ${url.host}, which is what was judged`,
    url.credentials !== "" &&
      `${quote(url.credentials)} before the @ ${hasDecoyCredentials(facts) ? "only looks like the host" : "is a user name"}; the host is ${url.host}`,
    url.isAddress && `the host is the ${isPrivateAddress(url) ? "private " : ""}IP address ${url.host}`,
    reputation === "well-known" &&
      `${url.domain} is a well-known site; what users post there and where it redirects are not seen`,
    reputation === "open-place" && `anyone can publish at this part of ${url.host}, so its name earns no trust`,
    url.onPlatform && `${url.ending} is a shared platform, so its name earns no trust`,
    URL_FEATURES.shortener(facts) && `${url.domain} shortens links, and the target cannot be seen offline`,
    lexicon.gateways.has(url.domain) &&
      `${url.domain} rewrites the links in mail, and the target cannot be seen offline`,
  ];
}

function impersonation({ url, imitation, name, subdomain, path }: UrlFacts): Finding[] {
  return [
    imitation &&
      `${quote(imitation.word)} looks like ${imitation.brand.name}, whose site is ${imitation.brand.domains[0]}: ${describeRespelling(imitation.word, imitation.brand.name)}`,
    brandFinding("domain", name, url.domain) ??
      brandFinding("subdomain", subdomain, url.domain) ??
      brandFinding("path", path, url.domain),
  ];
}

function hostSigns(facts: UrlFacts): Finding[] {
  const { url, name, subdomain, labels } = facts;
  const lures = luresOf(subdomain, name);
  const hyphens = name.shape.hyphens + subdomain.shape.hyphens;
  const digits = name.shape.digits + subdomain.shape.digits;
  return [
    lures.length > 0 && `${quote(labels)} has lure words: ${quoteSome(lures)}`,
    URL_FEATURES.domain_inside_host(facts) && `${quote(labels)} is made to read like another address`,
    URL_FEATURES.cheap_ending(facts) && `the ending .${url.ending} is cheap and often abused`,
    url.port !== "" && `it uses port ${url.port}`,
    subdomain.shape.dots + 1 >= MANY && `the host has ${subdomain.shape.dots + 1} levels of subdomain`,
    hyphens >= MANY && `${quote(labels)} has ${hyphens} hyphens`,
    digits >= MANY && `${quote(labels)} has ${digits} digits`,
  ];
}

function pathSigns(facts: UrlFacts): Finding[] {
  const { path, query } = facts;
  const lures = luresOf(path, query);
  const code = Math.max(path.shape.longestHex, query.shape.longestHex);
  return [
    lures.length > 0 && `the ${query.lures.length > 0 ? "path or query" : "path"} has lure words: ${quoteSome(lures)}`,
    URL_FEATURES.path_system_folder(facts) &&
      `the page lies in ${quote(SYSTEM_FOLDER.exec(path.text)?.[1] ?? "")}, a folder for a site's own files`,
    URL_FEATURES.path_hidden_folder(facts) && "the path has a hidden name, one that starts with a dot",
    URL_FEATURES.mail_address(facts) && "the link carries a mail address",
    URL_FEATURES.content_address(facts) && "the page is on IPFS, where anyone can publish",
    code >= LONG_CODE && `the link holds a ${code}-character hexadecimal code`,
  ];
}

/** The pieces of a text that its n-gram model holds most against it. */
function tellingPieces(place: "host" | "path", text: string, wording: Wording): Finding {
  if (text === "") return false;
  const scored: { piece: string; odds: number }[] = [];
  const pieces = text.split(place === "host" ? "." : PATH_MARKS, 8);
  for (let at = 0; at < pieces.length; at++) {
    const piece = pieces[at];
    // Nobody can check what a letter or two resemble.
    const odds = piece.length > 2 && pieces.indexOf(piece) === at ? logOdds(wording[place], hashNgrams(piece)) : 0;
    if (odds >= TELLING_LOG_ODDS) scored.push({ piece, odds });
  }
  if (scored.length > 1) scored.sort((a, b) => b.odds - a.odds);
  return (
    scored.length > 0 &&
    `the ${place}'s spelling resembles known phishing: ${quoteSome(scored.map(({ piece }) => piece))}`
  );
}

const found = (findings: readonly Finding[]): string[] => findings.filter((finding) => typeof finding === "string");

/** Why a URL that is not flagged should still be looked at, if it should. */
export function doubtAbout(facts: UrlFacts, score: number, popularity: Popularity): string | undefined {
  const { url, reputation, imitation, name, subdomain } = facts;
  if (reputation === "well-known" || isPrivateAddress(url)) return undefined;
  if (isOpaque(facts)) return "the URL does not show what it leads to";
  if (score > REVIEW_SCORE) return "not flagged, but its score is near the threshold";
  const borrows = imitation ?? name.brand ?? subdomain.brand;
  return borrows && popularity.of(url) === 0 ? "not flagged, but its host resembles a brand's" : undefined;
}

export interface Outcome {
  readonly phishing: boolean;
  /** From `doubtAbout`, or else `misleading`. */
  readonly doubt?: string;
  /** That the link's text names another site. */
  readonly misleading?: string;
}

/** Facts about the URL that support the verdict, the most telling first. Never empty. */
export function reasonsFor(facts: UrlFacts, { phishing, doubt, misleading }: Outcome, wording: Wording): string[] {
  if (facts.reputation === "well-known") return found([doubt, ...destination(facts)]);
  if (!phishing) {
    const summary =
      doubt ??
      (isOpaque(facts) ? "the URL does not show what it leads to" : "too few signs of phishing in the URL to flag it");
    const borrowed = found(impersonation(facts)).map((indicator) => (doubt ? indicator : `even so, ${indicator}`));
    return found([summary, ...destination(facts), ...borrowed]);
  }
  const indicators = found([
    misleading,
    ...impersonation(facts),
    ...destination(facts),
    ...hostSigns(facts),
    ...pathSigns(facts),
    tellingPieces("host", facts.labels, wording),
    tellingPieces("path", facts.path.text, wording),
  ]);
  return indicators.length > 0
    ? indicators
    : [`no one sign stands out; the spelling and shape of ${quote(facts.url.host + facts.url.path)} add up`];
}
