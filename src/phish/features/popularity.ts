import { mix32 } from "../../core/random.ts";
import type { Site } from "../url/site.ts";

const MOST_LISTS = 3;

/** Leaves the two lowest bits for the count. */
function fingerprint(domain: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < domain.length; at++) hash = Math.imul(hash ^ domain.charCodeAt(at), 0x01000193);
  return mix32(hash) >>> 2;
}

/** On how many lists of popular names each site stands. Of other sites, about one in 10,000 is taken for one of them. */
export class Popularity {
  /** Each entry is a site's fingerprint and then its count, and they ascend. */
  constructor(readonly entries: Uint32Array = new Uint32Array(0)) {}

  static count(lists: readonly (readonly Site[])[]): Popularity {
    const counts = new Map<number, number>();
    for (const sites of lists) {
      for (const key of new Set(sites.map(({ domain }) => fingerprint(domain)))) {
        counts.set(key, Math.min(MOST_LISTS, (counts.get(key) ?? 0) + 1));
      }
    }
    return new Popularity(Uint32Array.from(counts, ([key, count]) => key * 4 + count).sort());
  }

  /** From 0 to 3. A platform's customer is a site of its own, and gains nothing from the platform. */
  of({ domain }: Site): number {
    const { entries } = this;
    const key = fingerprint(domain);
    let low = 0;
    let high = entries.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (entries[middle] >>> 2 < key) low = middle + 1;
      else high = middle;
    }
    return low < entries.length && entries[low] >>> 2 === key ? entries[low] & 3 : 0;
  }
}
