import type { Lexicon } from "../lexicon/lexicon.ts";
import { type Site, siteOf } from "./site.ts";

/** A URL without what says nothing of its purpose: the scheme, `www.`, the host's case and the usual ports. */
export interface CleanUrl extends Site {
  /** What stands before an `@` in front of the host. */
  readonly credentials: string;
  readonly port: string;
  /** Starts with a slash. */
  readonly path: string;
  /** The query and the fragment, with their `?` and `#`. */
  readonly query: string;
}

/** Why some text cannot be judged. */
export class NotUrl {
  constructor(readonly why: string) {}
}

export const MAX_URL_LENGTH = 65_536;

const INVISIBLE = /[\u00ad\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]/g;
export const DEFANGED_DOT = / ?[[({] ?(?:\.|dot) ?[\])}] ?/gi;
/** A browser ends this host at the backslash, so the `\.` after it cannot be taken for an escaped dot. */
const HOST_BEFORE_BACKSLASH = /^\W*https?:\/\/(?:www\.)?(?!www\.)[^/\\.]+\.[^/\\]+\\/i;
const MAY_BE_DEFANGED = /[[({\\]/;
const DEFANGED_MARK = /\[(:\/\/|[:/@]|at)\]/gi;
const MARKDOWN_LINK = /^\[[^\]]*\]\((\S+)\)$/;
const WEB_SCHEME = /^(?:(?:h(?:tt|xx|\*\*|__)ps?|f[tx]ps?|wss?)(?::[/\\]*|\/\/)|\[h(?:tt|xx)ps?\]:\/\/|:?\/\/)/i;
const OTHER_SCHEME = /^([a-z][a-z\d+-]*):\/\/|^(mailto|javascript|data|tel|sms|about|blob|file|urn):/i;
const WWW = /^(?:www\d?\.)+(?=[^/.]+\.|0x|\d{8}|\[)/i;
/** With any words before it, which would otherwise be read as a user name. */
const MAIL_ADDRESS = /^(?:[^./@]*\s)?([^\s:/?#@]+)@[^\s:/?#@]+$/;
const WHOLE_ADDRESS = /^(?:0x|\d{8}|(?:\w+\.){3})|[/@]|:.*:/i;
const BARE_IPV6 = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i;
/** Browsers take most punctuation in a host. In the last label, where no name can have it, it belongs to a sentence. */
const HOST_NAME = /^(?:[^.]{1,63}\.)*[^.,;!'"`(){}*]{1,63}$/;
/** Without a scheme, these part a host from other words. */
const PUNCTUATION = /[,;=&!'"`(){}*]|^-/;
const MAX_HOST_LENGTH = 253;
/** Converting an international name takes time that grows with the square of its length. */
const OVERLONG = 2000;
const OVERLONG_HOST = new RegExp(String.raw`^(?:[^/?#\\]*@)?[^/?#\\@]{${OVERLONG},}(?:[/?#\\]|$)`);
const USUAL_PORTS = ["80", "443"];
const CLOSERS = new Map(
  ["<>", "()", "[]", "{}", '""', "''", "``", "“”", "‘’", "«»"].map(([open, close]) => [open, close]),
);

function unwrap(text: string): string {
  let inner = text.trim();
  while (CLOSERS.has(inner[0])) {
    const end = inner.length - (".,;".includes(inner[inner.length - 1]) ? 2 : 1);
    if (end < 1 || inner[end] !== CLOSERS.get(inner[0])) break;
    inner = inner.slice(1, end).trim();
  }
  return inner;
}

function refang(text: string): string {
  if (!MAY_BE_DEFANGED.test(text)) return text;
  const escaped = text.includes("\\.") && !HOST_BEFORE_BACKSLASH.test(text);
  return (escaped ? text.replaceAll("\\.", ".") : text)
    .replace(DEFANGED_DOT, ".")
    .replace(DEFANGED_MARK, (_, mark: string) => (mark.toLowerCase() === "at" ? "@" : mark));
}

function parseAsBrowser(address: string): URL | null {
  if (address.length >= OVERLONG && OVERLONG_HOST.test(address)) return null;
  return URL.parse(`http://${BARE_IPV6.test(address) ? `[${address}]` : address}`);
}

/** Without a scheme, a word, a number, a file name and a mail address all parse as hosts. */
function mistakenForUrl(address: string, site: Site): NotUrl | undefined {
  if (site.isAddress) return WHOLE_ADDRESS.test(address) ? undefined : new NotUrl("it is a number");
  if (PUNCTUATION.test(site.host)) return new NotUrl("it has no valid host");
  if (!site.host.includes(".")) return new NotUrl("it has no scheme and no domain");
  if (!site.knownEnding && !address.includes("/")) return new NotUrl(`.${site.ending} ends no domain`);
  const mailbox = MAIL_ADDRESS.exec(address)?.[1];
  return mailbox && !/\.(com|net|org|gov|co)\b/i.test(mailbox) ? new NotUrl("it is a mail address") : undefined;
}

export function hasScheme(text: string): boolean {
  return WEB_SCHEME.test(refang(text));
}

/** Reads a URL as people paste it, and finds the host that a browser would visit. */
export function cleanUrl(text: string, lexicon: Lexicon): CleanUrl | NotUrl {
  if (text.length > MAX_URL_LENGTH) return new NotUrl(`it is longer than ${MAX_URL_LENGTH} characters`);
  const visible = refang(text.replace(INVISIBLE, "")).trim();
  const bare = unwrap(MARKDOWN_LINK.exec(visible)?.[1] ?? visible);
  if (bare === "") return new NotUrl("it is empty");
  const scheme = WEB_SCHEME.exec(bare)?.[0] ?? "";
  const other = scheme ? null : OTHER_SCHEME.exec(bare);
  if (other) return new NotUrl(`${other[1] ?? other[2]}: links name no web site`);
  // Feeds and mail sources leave ampersands escaped for HTML.
  const address = bare.slice(scheme.length).replace(WWW, "").replaceAll("&amp;", "&");
  const url = parseAsBrowser(address);
  const host = url?.hostname.replace(/[.,;]$/, "").replace(WWW, "") ?? "";
  if (!url || host.length > MAX_HOST_LENGTH || !(HOST_NAME.test(host) || host[0] === "[")) {
    return new NotUrl("it has no valid host");
  }
  const site = siteOf(host, lexicon);
  const mistake = scheme ? undefined : mistakenForUrl(address, site);
  if (mistake) return mistake;
  const { username, password, port } = url;
  // Spelling the fields out is several times quicker than spreading them, and this runs for every URL.
  return {
    host,
    isAddress: site.isAddress,
    domain: site.domain,
    name: site.name,
    subdomain: site.subdomain,
    ending: site.ending,
    knownEnding: site.knownEnding,
    onPlatform: site.onPlatform,
    credentials: password ? `${username}:${password}` : username,
    port: USUAL_PORTS.includes(port) ? "" : port,
    path: url.pathname,
    query: url.search + url.hash,
  };
}
