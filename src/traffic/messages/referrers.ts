import { remembering } from "../../input/messages/remembered.ts";
import { hashText } from "./hash-text.ts";

export const ORIGIN = /^[a-z]{2,8}:\/\/(?:www\.)?([^/?#:]*)[^/?#]*/i;
const PLAIN_URL = /^[a-z][a-z-]{1,20}:\/\/[\w.:[\]-]+(?:[/?][!#-;=?-~]*)?$/i;
/** A browser's referrer is a URL. Filters for privacy may put a word there, but no code. */
const CODE = /^(?![a-z-]+:\/\/)[^'"<({]*['"<({]/i;

export interface Referrer {
  /** 0 if it names none. */
  readonly site: number;
  readonly isPlainUrl: boolean;
  readonly isCode: boolean;
}

function findSite(url: string): number {
  const name = (ORIGIN.exec(url) ?? ORIGIN.exec(`http://${url}`))?.[1];
  return name ? hashText(name.toLowerCase()) : 0;
}

/** The site that a URL, or a host with its port, belongs to; 0 for none. */
export const siteOf = remembering(findSite);

/** All in one, since finding a remembered text costs more than the rest of most requests. */
export const referrerOf = remembering(
  (text): Referrer => ({
    site: text.includes("://") ? findSite(text) : 0,
    isPlainUrl: PLAIN_URL.test(text),
    isCode: CODE.test(text),
  }),
);
