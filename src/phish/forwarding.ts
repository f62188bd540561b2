import { unescape as decodePercents } from "node:querystring";
import { type CleanUrl, cleanUrl, NotUrl } from "./clean-url.ts";
import { FORWARDERS } from "./lists/platforms.ts";
import { standingOf } from "./standing.ts";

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

const isWellKnown = (url: CleanUrl): boolean => standingOf(url) === "well-known";

/**
 * A well-known site's name vouches for no other address that its link carries, since any page may be an open redirect.
 * This gives the first such address that is not well known itself, or else the link.
 */
export function destinationOf(link: CleanUrl): CleanUrl {
  if (!isWellKnown(link)) return link;
  let urls = [link];
  for (let forwards = 0; forwards < MAX_FORWARDS && urls.length > 0; forwards++) {
    urls = urls
      .flatMap(carriedTexts)
      .map((text) => cleanUrl(text))
      .filter((url): url is CleanUrl => !(url instanceof NotUrl));
    const stranger = urls.find((url) => !isWellKnown(url));
    if (stranger) return stranger;
  }
  return link;
}
