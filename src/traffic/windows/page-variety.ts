import { isIpv4, Network } from "../../core/address.ts";
import { BoundedMap } from "../../core/bounded-map.ts";
import { rememberingLast } from "../../core/remembering-last.ts";
import { SECOND } from "../../core/time.ts";
import type { HttpRequest } from "../../input/messages/message.ts";
import { pathOf } from "../../traffic/messages/offered.ts";

const MOST_SOURCES = 1000;
const WATCHED_FOR = 120 * SECOND;
/** Of each run of requests, the first path is looked for in the rest. A client may ask twice at once, by HEAD and GET. */
const RUN = { requests: 1024, passedOver: 64 };
const MIRROR = { leastRequests: 500, servedShare: 0.8, repeatShare: 1 / 400 };
const FIRST_ERROR = 400;

interface Requests {
  until: number;
  count: number;
  served: number;
  sample: string;
  repeats: number;
}

/** Windows know an IPv6 source by its address or by its /64. */
const sourceKey = rememberingLast((address: string): string => {
  const { words } = Network.parse(address);
  return `${new Network(words, isIpv4(words) ? 128 : 64)}`;
});

/** Tells a mirror, which asks once for each of many files that exist, from a flood. It follows only suspected sources. */
export class PageVariety {
  private readonly sources = new BoundedMap<string, Requests>(MOST_SOURCES);

  get evicted(): number {
    return this.sources.evicted;
  }

  /** Starts or goes on following the source, and tells whether it has acted as a mirror so far. */
  isMirror(source: string, time: number): boolean {
    const seen = this.sources.use(sourceKey(source), () => ({ until: 0, count: 0, served: 0, sample: "", repeats: 0 }));
    const { count, served, repeats } = seen;
    seen.until = time + WATCHED_FOR;
    return (
      count >= MIRROR.leastRequests && served >= MIRROR.servedShare * count && repeats <= MIRROR.repeatShare * count
    );
  }

  addRequest({ ends, uri, status }: HttpRequest): void {
    const seen = this.sources.size > 0 && this.sources.get(sourceKey(ends.client));
    if (!seen) return;
    const place = seen.count++ % RUN.requests;
    if (status > 0 && status < FIRST_ERROR) seen.served++;
    // A flood varies its query to get past caches.
    if (place === 0) seen.sample = pathOf(uri);
    else if (place > RUN.passedOver && pathOf(uri) === seen.sample) seen.repeats++;
  }

  advanceTo(time: number): void {
    for (const [source, { until }] of this.sources)
      if (Math.abs(until - time) > WATCHED_FOR || until < time) this.sources.delete(source);
  }
}
