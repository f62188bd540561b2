import { decideBlocks } from "weir-ids";
import { INJECTIONS, SOUGHT_PATHS } from "../../generator/attacks/web-probing.ts";
import { incidentsFrom } from "../../recipes/detector/incidents.ts";
import { requestFeed } from "../../recipes/web/requests.ts";

export const CLIENT = "198.51.100.7";
export const SITE = "http://shop.example";

export const webIncidents = (requests, seconds = 1) =>
  incidentsFrom(Object.assign(requestFeed(requests, seconds * 1e6), { memory: 16 }));
export const blocksOf = (found) => [
  ...new Set(found.flatMap((incident) => decideBlocks(incident, { protections: [] }).block)),
];
export const query = (value, more = {}) => ({ uri: `/item?id=${encodeURIComponent(value)}`, ...more });

export const OLD_AGENT = "Mozilla/5.0 (Windows NT 6.1; rv:45.0) Gecko/20100101 Firefox/45.0";
/** What Chromium sends to a site without TLS for a page that hides its address. */
export const BROWSER = {
  agent: "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36",
  headers: "Accept: */*\nAccept-Encoding: gzip, deflate\nAccept-Language: en-US,en;q=0.9\n",
};

export { INJECTIONS };
export const PROBES = SOUGHT_PATHS.map((uri) => ({ uri, status: 404 }));

/** A browser's first page, with what that page loads. */
export const pageLoad = (more = {}) => [
  { uri: "/", ...more },
  ...["/a.css", "/a.js", "/a.png", "/b.png"].map((uri) => ({ uri, referrer: `${SITE}/`, ...more })),
];
