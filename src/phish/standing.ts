import { type CleanUrl, cleanUrl, NotUrl } from "./clean-url.ts";
import { FORWARDERS, OPEN_PLACES } from "./lists/platforms.ts";
import { WELL_KNOWN_SITES } from "./lists/sites.ts";

const MAX_FORWARDS = 4;
const PLACES = OPEN_PLACES.map((place) => {
  const [host] = place.split("/");
  return { host, subdomains: `.${host}`, path: place.slice(host.length) };
});
/** Google's cache of mobile pages forwards to the address in the path. */
const AMP_PATH = /^\/amp\/(?:s\/)?(.+)/;
const CUSTOMER_PATH = /^\/(?:view|site)\/([^/]{1,63})/;

/** Who answers for a page: a well-known site, anyone with an account on such a site, or someone unknown. */
export type Standing = "well-known" | "open-place" | "unknown";

export function standingOf({ host, domain, path }: CleanUrl): Standing {
  if (!WELL_KNOWN_SITES.has(domain)) return "unknown";
  const open = PLACES.some(
    (place) => (host === place.host || host.endsWith(place.subdomains)) && path.startsWith(place.path),
  );
  return open ? "open-place" : "well-known";
}

function forwardedText({ host, name, domain, path, query }: CleanUrl): string | undefined {
  if (!WELL_KNOWN_SITES.has(domain)) return undefined;
  if (name === "google" && AMP_PATH.test(path)) return AMP_PATH.exec(path)?.[1];
  const forwarder = FORWARDERS.find((entry) => path.startsWith(entry.path) && entry.site.test(host));
  const parameters = forwarder && new URLSearchParams(query.split("#")[0]);
  return forwarder?.parameters.map((parameter) => parameters?.get(parameter)).find(Boolean) ?? undefined;
}

/** Where a link ends up after well-known forwarders, such as a mail filter's, as far as its text says. */
export function destinationOf(link: CleanUrl): CleanUrl {
  let url = link;
  for (let forwards = 0; forwards < MAX_FORWARDS; forwards++) {
    const text = forwardedText(url);
    const next = text === undefined ? undefined : cleanUrl(text);
    if (next === undefined || next instanceof NotUrl) break;
    url = next;
  }
  return url;
}

/** Google Sites puts its customer's name in the path. Moving it lets the site be judged as on any other platform. */
export function asCustomerSite(url: CleanUrl): CleanUrl {
  const [start, name] = (url.host === "sites.google.com" && CUSTOMER_PATH.exec(url.path)) || [];
  if (start === undefined) return url;
  const [domain, path] = [url.host + start, url.path.slice(start.length) || "/"];
  return { ...url, domain, path, name: name.toLowerCase(), subdomain: "", ending: url.host, onPlatform: true };
}
