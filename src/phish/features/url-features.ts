import { isVetted } from "../url/site.ts";
import type { Part, UrlFacts } from "../url/url-facts.ts";

/** Folders that hold a site's own code. Kits are dropped there after a break-in; visitors are never sent there. */
export const SYSTEM_FOLDER =
  /(?:^|\/)(wp-(?:admin|includes|content)|\.well-known|cgi-bin|administrator|components|modules|libraries|includes?|plugins|themes|templates|vendor|tmp|cache|logs|ico|woff2?|ttf|css|m?js|fonts|img|images)\//;
const WORDPRESS_FOLDER = /wp-(?:admin|includes|content)\//;
const MAIL_ADDRESS = /[\w.+-]{1,64}@[a-z\d-]+\.[a-z]{2}/;
const DOMAIN_INSIDE = /(?:^|[.-])(?:com|net|org|gov|co[.-](?:uk|jp)|www|https?)(?:[.-]|$)/;
const DOMAIN_IN_PATH = /www\.|\.(?:com|net|org|co\.[a-z]{2})(?![a-z])/;
const DOCUMENT = /\.(?:pdf|docx?|pptx?|xlsx?|txt|xml|json|rss|csv|jpe?g|png|gif|svg|webp|css|js|mp[34]|gz)$/;
const DATE = /(?:^|\/)(?:19|20)\d\d[/-]/;
const CONTENT_ADDRESS = /(?:^|\/)ip[fn]s\/|^baf[a-z\d]{50}/;

const has = ({ text }: Part, pattern: RegExp): boolean => text !== "" && pattern.test(text);
const share = (part: number, whole: number): number => (whole === 0 ? 0 : part / whole);
const signIns = ({ path, lexicon }: UrlFacts): number =>
  path.lures.reduce((count, lure) => count + Number(lexicon.signInWords.has(lure)), 0);
const depth = ({ text, shape }: Part): number => (text === "" ? 0 : shape.slashes + Number(!text.endsWith("/")));

function firstSegmentLength({ text }: Part): number {
  const slash = text.indexOf("/");
  return slash < 0 ? text.length : slash;
}

function lastSegmentLength({ text, shape }: Part): number {
  if (shape.slashes === 0) return text.length;
  return text.slice(text.lastIndexOf("/", text.length - 2) + 1).replace("/", "").length;
}

function repeatsSegment(path: Part): boolean {
  if (path.shape.slashes < 2) return false;
  const segments = path.text.split("/");
  return new Set(segments).size < segments.length;
}

/** The features of a URL that need no training. Stored models ask for them by name, so none may change its meaning. */
export const URL_FEATURES = {
  address_host: ({ url }) => url.isAddress,
  odd_port: ({ url }) => url.port !== "",
  credentials: ({ url }) => url.credentials !== "",
  hosting_platform: ({ url, lexicon }) => url.onPlatform && !lexicon.publishers.has(url.ending),
  publishing_platform: ({ url, lexicon }) => lexicon.publishers.has(url.ending),
  developer_platform: ({ url, lexicon }) => lexicon.developerPlatforms.has(url.ending),
  open_place: ({ reputation }) => reputation === "open-place",
  shortener: ({ url, path, lexicon }) => path.text !== "" && lexicon.shorteners.has(url.domain),
  content_address: ({ path, labels }) => has(path, CONTENT_ADDRESS) || CONTENT_ADDRESS.test(labels),
  cheap_ending: ({ url, lexicon }) => lexicon.cheapEndings.has(url.ending),
  vetted_ending: ({ url }) => isVetted(url.ending),
  country_ending: ({ url }) => !url.onPlatform && url.host[url.host.length - 3] === ".",
  com_ending: ({ url }) => url.ending === "com",
  org_ending: ({ url }) => url.ending.startsWith("org"),
  labels_length: ({ labels }) => labels.length,
  name_length: ({ name }) => name.shape.length,
  name_digits: ({ name }) => name.shape.digits,
  name_hyphens: ({ name }) => name.shape.hyphens,
  name_switches: ({ name }) => name.shape.switches,
  name_vowel_share: ({ name }) => share(name.shape.vowels, name.shape.letters),
  name_consonant_run: ({ name }) => name.shape.longestConsonants,
  name_lures: ({ name }) => name.lures.length,
  name_borrows_brand: ({ name }) => name.brand !== undefined && name.brand.name !== name.text,
  name_is_brand: ({ name }) => name.brand?.name === name.text,
  subdomain_length: ({ subdomain }) => subdomain.shape.length,
  subdomain_labels: ({ subdomain }) => (subdomain.text ? subdomain.shape.dots + 1 : 0),
  subdomain_digits: ({ subdomain }) => subdomain.shape.digits,
  subdomain_hyphens: ({ subdomain }) => subdomain.shape.hyphens,
  subdomain_consonant_run: ({ subdomain }) => subdomain.shape.longestConsonants,
  subdomain_lures: ({ subdomain }) => subdomain.lures.length,
  subdomain_brand: ({ subdomain }) => subdomain.brand !== undefined,
  domain_inside_host: ({ labels }) => DOMAIN_INSIDE.test(labels),
  imitates_brand: ({ imitation }) => imitation !== undefined,
  disguised_brand: ({ imitation }) => imitation?.disguised === true,
  host_lures: ({ name, subdomain }) => name.lures.length + subdomain.lures.length,
  host_deceptions: ({ name, subdomain, labels, imitation }) =>
    Number(subdomain.brand !== undefined || (name.brand !== undefined && name.brand.name !== name.text)) +
    Number(imitation !== undefined) +
    Number(DOMAIN_INSIDE.test(labels)) +
    Math.min(2, name.lures.length + subdomain.lures.length),
  brand_with_lures: ({ name, subdomain, path }) =>
    (name.brand ?? subdomain.brand ?? path.brand) ? name.lures.length + subdomain.lures.length + path.lures.length : -1,
  path_length: ({ path }) => path.shape.length - Number(path.text.endsWith("/")),
  path_depth: ({ path }) => depth(path),
  path_words: ({ path }) => path.shape.words,
  path_hyphens: ({ path }) => path.shape.hyphens,
  path_underscores: ({ path }) => path.shape.underscores,
  path_dots: ({ path }) => path.shape.dots,
  path_digit_share: ({ path }) => share(path.shape.digits, path.shape.letters + path.shape.digits),
  path_capital_share: ({ path }) => share(path.shape.capitals, path.shape.letters),
  path_vowel_share: ({ path }) => share(path.shape.vowels, path.shape.letters),
  path_switches: ({ path }) => path.shape.switches,
  path_longest_token: ({ path }) => path.shape.longestToken,
  path_consonant_run: ({ path }) => path.shape.longestConsonants,
  path_digit_run: ({ path }) => path.shape.longestDigits,
  path_hex_run: ({ path }) => path.shape.longestHex,
  path_first_length: ({ path }) => firstSegmentLength(path),
  path_last_length: ({ path }) => lastSegmentLength(path),
  path_sign_ins: signIns,
  path_lures: (facts) => facts.path.lures.length - signIns(facts),
  path_brand: ({ path }) => path.brand !== undefined,
  path_system_folder: ({ path }) => has(path, SYSTEM_FOLDER) && !has(path, DOCUMENT),
  path_wordpress_folder: ({ path }) => has(path, WORDPRESS_FOLDER) && !has(path, DOCUMENT),
  path_hidden_folder: ({ path }) => path.text[0] === "." || path.text.includes("/."),
  path_repeats: ({ path }) => repeatsSegment(path),
  path_has_domain: ({ path }) => has(path, DOMAIN_IN_PATH),
  path_has_date: ({ path }) => has(path, DATE),
  path_has_own_name: ({ path, name }) => name.text.length > 3 && path.text.includes(name.text),
  php_page: ({ path }) => path.text.includes(".php"),
  html_page: ({ path }) => path.text.endsWith(".html") || path.text.endsWith(".htm"),
  document: ({ path }) => has(path, DOCUMENT),
  query_length: ({ query }) => query.shape.length,
  query_digit_share: ({ query }) => share(query.shape.digits, query.shape.letters + query.shape.digits),
  query_switches: ({ query }) => query.shape.switches,
  query_longest_token: ({ query }) => query.shape.longestToken,
  query_hex_run: ({ query }) => query.shape.longestHex,
  query_lures: ({ query }) => query.lures.length,
  query_brand: ({ query }) => query.brand !== undefined,
  mail_address: ({ path, query }) => mailAddressIn(path) || mailAddressIn(query),
} satisfies Record<string, (facts: UrlFacts) => number | boolean>;

/** Features that are too rare in old lists for selection by accuracy to keep, and that phishing cannot easily give up. */
export const ALWAYS_KEPT: readonly (keyof typeof URL_FEATURES)[] = [
  "address_host",
  "hosting_platform",
  "publishing_platform",
  "open_place",
  "content_address",
  "cheap_ending",
  "vetted_ending",
  "name_borrows_brand",
  "name_is_brand",
  "subdomain_brand",
  "domain_inside_host",
  "imitates_brand",
  "disguised_brand",
  "host_lures",
  "host_deceptions",
  "brand_with_lures",
  "path_brand",
  "path_wordpress_folder",
  "mail_address",
  "document",
];

function mailAddressIn({ text }: Part): boolean {
  return text.includes("@") && MAIL_ADDRESS.test(text);
}
