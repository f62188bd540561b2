import { unescape as decodePercents } from "node:querystring";
import type { Lexicon } from "../lexicon/lexicon.ts";
import type { CleanUrl } from "./clean-url.ts";

const CUSTOMER_PATH = /^\/(?:view|site)\/([^/]{1,63})/;

/** Who answers for a page: a well-known site, anyone with an account on such a site, or someone unknown. */
export type Reputation = "well-known" | "open-place" | "unknown";

/** Many well-known services let a customer choose a subdomain, and the service itself would choose none like this. */
function posesAsAnother(subdomain: string, domain: string, { brands, lures }: Lexicon): boolean {
  if (subdomain === "") return false;
  if (brands.imitated(subdomain)?.disguised) return true;
  return brands.borrowed(subdomain, domain) !== undefined && lures.find(subdomain).length > 0;
}

export function reputationOf({ host, domain, subdomain, path }: CleanUrl, lexicon: Lexicon): Reputation {
  if (!lexicon.wellKnown.has(domain) || posesAsAnother(subdomain, domain, lexicon)) return "unknown";
  const plainPath = decodePercents(path).toLowerCase();
  const open = lexicon.openPlaces.some(
    (place) => (host === place.host || host.endsWith(place.subdomains)) && plainPath.startsWith(place.path),
  );
  return open ? "open-place" : "well-known";
}

/** Google Sites puts its customer's name in the path. Moving it lets the site be judged as on any other platform. */
export function asCustomerSite(url: CleanUrl): CleanUrl {
  const [start, name] = (url.host === "sites.google.com" && CUSTOMER_PATH.exec(url.path)) || [];
  if (start === undefined) return url;
  const [domain, path] = [url.host + start, url.path.slice(start.length) || "/"];
  return { ...url, domain, path, name: name.toLowerCase(), subdomain: "", ending: url.host, onPlatform: true };
}
