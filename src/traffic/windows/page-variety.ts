import { isIpv4, Network } from "../../core/address.ts";
import { BoundedMap } from "../../core/bounded-map.ts";
import { rememberingLast } from "../../core/remembering-last.ts";
import { SECOND } from "../../core/time.ts";
import type { HttpRequest } from "../../input/messages/message.ts";
import { pathOf } from "../messages/offered.ts";
import { Count } from "./activity.ts";
import { View } from "./window-key.ts";
import { Total, type WindowSummary } from "./window-summary.ts";

/** In one window. At any pace, a source is then followed long before it has sent enough requests to be blocked. */
const BUSY_REQUESTS = 200;
const WATCHED_FOR = 120 * SECOND;
/** Of each run of requests, the first path is looked for in the rest. A client may ask twice at once, by HEAD and GET. */
const RUN = { requests: 1024, passedOver: 64 };
const MIRROR = { leastRequests: 500, servedShare: 0.8, repeatShare: 1 / 400 };
const FIRST_ERROR = 400;

class Requests {
  busyAt = Number.NaN;
  private count = 0;
  private served = 0;
  private repeats = 0;
  private sample = "";

  /** Whether they are a mirror's. Any others are forgotten, since a host that has long polled a page may mirror next. */
  judge(): boolean {
    const { count, served, repeats } = this;
    if (count < MIRROR.leastRequests) return false;
    const isMirror = served >= MIRROR.servedShare * count && repeats <= MIRROR.repeatShare * count;
    if (!isMirror) this.count = this.served = this.repeats = 0;
    return isMirror;
  }

  add({ uri, status }: HttpRequest): void {
    const place = this.count++ % RUN.requests;
    if (status > 0 && status < FIRST_ERROR) this.served++;
    // A flood varies its query to get past caches.
    if (place === 0) this.sample = pathOf(uri);
    else if (place > RUN.passedOver && pathOf(uri) === this.sample) this.repeats++;
  }
}

/** Windows know an IPv6 source by its address or by its /64. */
const keyOf = ({ words }: Network): string => `${new Network(words, isIpv4(words) ? 128 : 64)}`;
const keyOfIpv6 = rememberingLast((address) => keyOf(Network.parse(address)));

/**
 * Tells a mirror, which asks once for each of many files that exist, from a flood. It notes that in the windows, since a
 * fleet judges those apart from the requests.
 */
export class PageVariety {
  /** The longest since it was busy comes first. */
  private readonly sources: BoundedMap<string, Requests>;

  constructor(mostSources: number) {
    this.sources = new BoundedMap(mostSources);
  }

  get evicted(): number {
    return this.sources.evicted;
  }

  addRequest(request: HttpRequest): void {
    const { client } = request.ends;
    if (this.sources.size > 0) this.sources.get(client.includes(":") ? keyOfIpv6(client) : client)?.add(request);
  }

  /** Follows the busy sources among windows that closed at `time`, and marks those of the mirrors. */
  addWindows(windows: readonly WindowSummary[], time: number): void {
    const { sources } = this;
    for (const [source, { busyAt }] of sources) {
      if (Math.abs(time - busyAt) <= WATCHED_FOR) break;
      sources.delete(source);
    }
    for (const window of windows) {
      const requests = window.totals[Count.requests];
      const isBusy = requests >= BUSY_REQUESTS;
      if (window.view !== View.pair || !(isBusy || (requests > 0 && sources.size > 0))) continue;
      const source = keyOf(window.source());
      if (isBusy) sources.use(source, () => new Requests()).busyAt = time;
      window.totals[Total.mirrors] = Number(sources.get(source)?.judge() ?? false);
    }
  }
}
