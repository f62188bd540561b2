import { crc32 } from "node:zlib";
import { Random } from "weir-ids";
import type { FEEDS, ListedUrl } from "./lists.ts";

/** Every choice is made on validation rows. Test rows are scored once, for the card. */
export type Rows = "validation" | "test";

/** A feed's last three months are its test rows, and the three before them its validation rows. */
const QUARTERS = {
  jpcert: { validation: "2024-10-01", test: "2025-01-01" },
  "phishing-database": { validation: "2025-07-01", test: "2025-10-01" },
};

export const startOf = (feed: (typeof FEEDS)[number], rows: Rows): Date => new Date(QUARTERS[feed][rows]);

/** The older lists have no dates, and were published before any of these quarters. */
export const isBefore = ({ firstSeen }: ListedUrl, date?: Date): boolean => !firstSeen || !date || firstSeen < date;

/** Deals sites into equal parts, each always into the same one. */
export const partOf = ({ site }: { site: string }, parts: number): number => crc32(site) % parts;

export function oneAHost<Url extends { host: string }>(urls: readonly Url[]): Url[] {
  return [...new Map(new Random(1).shuffle([...urls]).map((url) => [url.host, url])).values()];
}

/** One URL for each host that is new in the quarter, since an earlier one might be known by heart. */
export function feedRows(listed: readonly ListedUrl[], feed: (typeof FEEDS)[number], rows: Rows): ListedUrl[] {
  const [start, end] = [startOf(feed, rows), rows === "validation" ? startOf(feed, "test") : undefined];
  const known = new Set(listed.filter((url) => isBefore(url, start)).map(({ host }) => host));
  return oneAHost(listed.filter((url) => url.list === feed && isBefore(url, end) && !known.has(url.host)));
}

/** One URL for each host of half the list's legitimate sites. */
export function legitimateRows(listed: readonly ListedUrl[], list: string, rows: Rows): ListedUrl[] {
  const half = rows === "validation" ? 0 : 1;
  return oneAHost(listed.filter((url) => url.list === list && !url.phishing && partOf(url, 2) === half));
}
