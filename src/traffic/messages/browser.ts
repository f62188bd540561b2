import { SECOND } from "../../core/time.ts";
import type { HttpRequest } from "../../input/messages/message.ts";
import type { Agent } from "./agents.ts";
import type { Referrer } from "./referrers.ts";

// Any page can make its visitor's browser ask for any address, with its own referrer or with none.

export enum Sender {
  /** No browser would have sent the request. */
  program,
  /** Nor would a browser send one like it, so its client's other requests are no browser's either. */
  impostor,
  /** Only the user agent speaks for it, and names a release that few but scanners still claim to be. */
  oldBrowser,
  browser,
}

const YEAR = 365.25 * 86_400 * SECOND;
const OLD_AFTER_YEARS = 5;
/** Browsers send these with every request, and no page can take them off. Few tools that borrow a browser's name send both. */
const BROWSER_HEADERS = [/^accept-language:/im, /^accept-encoding: ?(?:gzip, deflate|identity)/im];
const TYPED = /^sec-fetch-site: ?none/im;
const FORBIDDEN_TO_PAGES = ["TRACE", "TRACK"];

/** A log lacks the headers, and there the user agent is taken at its word. */
export function senderOf({ headers, method, time }: HttpRequest, { releaseYear }: Agent, { isCode }: Referrer): Sender {
  if (Number.isNaN(releaseYear)) return Sender.program;
  if (FORBIDDEN_TO_PAGES.includes(method) || isCode) return Sender.impostor;
  if (headers === "") return 1970 + time / YEAR - releaseYear > OLD_AFTER_YEARS ? Sender.oldBrowser : Sender.browser;
  return BROWSER_HEADERS.every((header) => header.test(headers)) && !TYPED.test(headers)
    ? Sender.browser
    : Sender.program;
}
