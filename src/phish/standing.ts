import { unescape as decodePercents } from "node:querystring";
import { borrowedBrand, imitatedBrand } from "./brands.ts";
import type { CleanUrl } from "./clean-url.ts";
import { OPEN_PLACES } from "./lists/platforms.ts";
import { WELL_KNOWN_SITES } from "./lists/sites.ts";
import { LURES } from "./lures.ts";

const PLACES = OPEN_PLACES.map((place) => {
  const [host] = place.split("/");
  return { host, subdomains: `.${host}`, path: place.slice(host.length) };
});
const CUSTOMER_PATH = /^\/(?:view|site)\/([^/]{1,63})/;

/** Who answers for a page: a well-known site, anyone with an account on such a site, or someone unknown. */
export type Standing = "well-known" | "open-place" | "unknown";

/** Many well-known services let a customer choose a subdomain, and the service itself would choose none like this. */
function posesAsAnother(subdomain: string, domain: string): boolean {
  if (subdomain === "") return false;
  if (imitatedBrand(subdomain)?.disguised) return true;
  return borrowedBrand(subdomain, domain) !== undefined && LURES.find(subdomain).length > 0;
}

export function standingOf({ host, domain, subdomain, path }: CleanUrl): Standing {
  if (!WELL_KNOWN_SITES.has(domain) || posesAsAnother(subdomain, domain)) return "unknown";
  const plainPath = decodePercents(path).toLowerCase();
  const open = PLACES.some(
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
