import { unescape as decodePercents } from "node:querystring";
import type { Lexicon } from "../lexicon/lexicon.ts";
import { type CleanUrl, cleanUrl, NotUrl } from "./clean-url.ts";
import { reputationOf } from "./reputation.ts";

/** Pages that forward to the address in a query parameter: host, start of the path, and the parameter's names. */
const FORWARDERS: readonly { site: RegExp; path: string; parameters: readonly string[] }[] = [
  { site: /(^|\.)google\.[a-z.]+$/, path: "/url", parameters: ["q", "url"] },
  { site: /^translate\.google\./, path: "/", parameters: ["u"] },
  { site: /(^|\.)youtube\.com$/, path: "/redirect", parameters: ["q"] },
  { site: /(^|\.)(facebook|messenger)\.com$/, path: "/l.php", parameters: ["u"] },
  { site: /^l\.instagram\.com$/, path: "/", parameters: ["u"] },
  { site: /(^|\.)linkedin\.com$/, path: "/redir/", parameters: ["url"] },
  { site: /\.safelinks\.protection\.outlook\.com$/, path: "/", parameters: ["url"] },
  { site: /(^|\.)vk\.com$/, path: "/away", parameters: ["to"] },
  { site: /^steamcommunity\.com$/, path: "/linkfilter", parameters: ["url", "u"] },
  { site: /^duckduckgo\.com$/, path: "/l/", parameters: ["uddg"] },
];
/** Browsers give up after this many redirects. */
const MAX_FORWARDS = 20;
/** Google's cache of mobile pages forwards to the address in the path. */
const AMP_PATH = /^\/amp\/(?:s\/)?(.+)/;
/** The start of a web address: plain, percent-encoded once or twice, or in Base64. */
const ADDRESS_START = /https?(?::|%(?:25)?3a)(?:\/|%(?:25)?2f)|(?<=^|=|=a1)aHR0c/i;

function addressIn(text: string): string | undefined {
  const found = ADDRESS_START.exec(text);
  if (!found) return undefined;
  const rest = text.slice(found.index);
  if (found[0] === "aHR0c") return Buffer.from(decodePercents(rest), "base64").toString();
  return found[0].includes("%25") ? decodePercents(decodePercents(rest)) : decodePercents(rest);
}

function forwarderAt({ host, path }: CleanUrl) {
  const plainPath = decodePercents(path);
  return FORWARDERS.find((entry) => plainPath.startsWith(entry.path) && entry.site.test(host));
}

function ampTarget({ name, path }: CleanUrl): string | undefined {
  return name === "google" ? AMP_PATH.exec(decodePercents(path))?.[1] : undefined;
}

/** Whether a link is known to show no page of its own. A sign-in page, for one, carries an address and does show one. */
export function onlyForwards(link: CleanUrl): boolean {
  return forwarderAt(link) !== undefined || ampTarget(link) !== undefined;
}

/** Every address in a link's path and query. A known forwarder's target, which needs no scheme, comes first. */
function carriedTexts(link: CleanUrl): string[] {
  const forwarder = forwarderAt(link);
  const targets = [ampTarget(link) ?? addressIn(link.path)];
  const others = [];
  for (const field of link.query.split(/[&#]/)) {
    const [key, value] = /^\??(\w+)=(.*)/.exec(field)?.slice(1) ?? [];
    if (forwarder?.parameters.includes(key)) targets.push(decodePercents(value));
    else others.push(addressIn(field));
  }
  return [...targets, ...others].filter((text) => text !== undefined);
}

/**
 * A well-known site's name vouches for no other address that its link carries, since any page may be an open redirect.
 * This gives the first such address that is not well known itself, or else the link. Mail gateways are followed too.
 */
export function destinationOf(link: CleanUrl, lexicon: Lexicon): CleanUrl {
  const isCarrier = (url: CleanUrl): boolean =>
    lexicon.gateways.has(url.domain) || reputationOf(url, lexicon) === "well-known";
  if (!isCarrier(link)) return link;
  let [urls, last] = [[link], link];
  for (let forwards = 0; forwards < MAX_FORWARDS && urls.length > 0; forwards++) {
    urls = urls
      .flatMap(carriedTexts)
      .map((text) => cleanUrl(text, lexicon))
      .filter((url): url is CleanUrl => !(url instanceof NotUrl));
    const stranger = urls.find((url) => !isCarrier(url));
    if (stranger) return stranger;
    // A gateway says nothing for itself, and a well-known site does not speak for a gateway that hides its target.
    last = urls.find(({ domain }) => lexicon.gateways.has(domain) || lexicon.gateways.has(last.domain)) ?? last;
  }
  return last;
}
