import type { MailLink } from "./input/entry.ts";
import { linksInProse } from "./url/find-links.ts";
import { siteOf } from "./url/site.ts";
import { isOpaque, type UrlFacts } from "./url/url-facts.ts";

/** A link whose text names one site while it leads to another. */
export interface Mismatch {
  readonly shownHost: string;
  /** The text names a brand's site, and nothing explains the target, as a newsletter's counting of clicks would. */
  readonly deceptive: boolean;
}

export function findMismatch({ shown, sender }: MailLink, facts: UrlFacts, popular: boolean): Mismatch | undefined {
  const { url, lexicon, reputation, forwarder } = facts;
  const ownersOf = (domain: string) => lexicon.brands.all.filter(({ domains }) => domains.includes(domain));
  const named = linksInProse(shown ?? "", lexicon).find(
    ({ url: { domain, host }, embedded }) =>
      !embedded &&
      domain !== url.domain &&
      host !== forwarder &&
      !ownersOf(domain).some(({ domains }) => domains.includes(url.domain)),
  )?.url;
  if (!named) return undefined;
  const fromSender = sender !== undefined && siteOf(sender.toLowerCase(), lexicon).domain === url.domain;
  const explained = popular || fromSender || reputation === "well-known" || isOpaque(facts);
  return { shownHost: named.host, deceptive: !explained && ownersOf(named.domain).length > 0 };
}
