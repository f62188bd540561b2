import { remembering } from "../../input/messages/remembered.ts";
import { hashText } from "./hash-text.ts";

/** What a user agent says of its client. */
export interface Agent {
  readonly text: string;
  readonly hash: number;
  readonly isCrawler: boolean;
  /** Of the browser that it names, within a year; NaN if it names none, and infinite if it gives no version. */
  readonly releaseYear: number;
}

const CRAWLER = /bot\b|bot[/_-]|crawl|spider|slurp|archiver|link.?check|httrack|^wget|lychee|feed|externalhit/i;
const CHROME_OR_FIREFOX = /(?:Chrome|Firefox)\/(\d+)/;
const SAFARI = /Version\/(\d+)/;

/** It is later than the truth for versions that are numbered faster than these were. */
function releaseYearOf(text: string): number {
  if (!text.startsWith("Mozilla/5.0 (")) return Number.NaN;
  const version = Number(CHROME_OR_FIREFOX.exec(text)?.[1]);
  if (version >= 0) return version <= 90 ? 2011 + version / 8.5 : 2021.6 + (version - 90) / 12;
  if (!text.includes("AppleWebKit/")) return 0;
  return 2007.7 + Number(SAFARI.exec(text)?.[1] ?? Number.POSITIVE_INFINITY);
}

/** A site's requests come from few agents. */
export const agentOf = remembering(
  (text): Agent => ({ text, hash: hashText(text), isCrawler: CRAWLER.test(text), releaseYear: releaseYearOf(text) }),
);
