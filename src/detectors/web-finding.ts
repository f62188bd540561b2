import { Network } from "../core/address.ts";
import type { BlockEvidence, Finding } from "../incidents/finding.ts";
import type { HttpRequest } from "../input/messages/message.ts";
import { Span } from "../traffic/history/history-table.ts";
import { Web, type WebHistory } from "../traffic/history/web-history.ts";

/** Logs and packets may both tell of one request. */
const SERIES = { logged: 52, seen: 53 };
/** Three browsers, or two clients of a proxy, less what fades in a few hours. */
const VISITORS_OF_SHARED_ADDRESS = 2.5;

export const LED: BlockEvidence = { doubt: "someone else's page may have made its browser ask" };

/** The address may be that of others too, or of a client that someone else has made ask. */
function doubtAboutAddress(history: WebHistory, { ends }: HttpRequest): BlockEvidence | undefined {
  if (history.mayBeLed) return LED;
  if (history.saysCrawler && history.hasReadRobots)
    return { doubt: "it acts as a crawler, for which anyone can plant links" };
  if (ends.proxy !== undefined) return { doubt: `it comes through the proxy ${ends.proxy}, so block it there` };
  if (history.tally(history.slot, Web.visitors, Span.day) < VISITORS_OF_SHARED_ADDRESS) return undefined;
  return { doubt: "other visitors share its address; if it is a proxy, name it in --proxies" };
}

/** What every finding about the request that `history` has just taken says of its two ends. Spread it last: V8 is slow to add fields to a copy. */
export function webFinding(history: WebHistory, request: HttpRequest, events: number, verdict: BlockEvidence) {
  const { ends, time } = request;
  const source = {
    address: history.sourceOf(history.slot, history.addresses),
    weight: events,
    takesPart: true,
    provedHandshake: ends.proved,
    ...((verdict.grounds !== undefined && doubtAboutAddress(history, request)) || verdict),
  };
  return {
    target: Network.parse(ends.server),
    protocol: ends.protocol,
    service: "http",
    targetPort: ends.serverPort || undefined,
    series: ends.logged ? SERIES.logged : SERIES.seen,
    end: time,
    events,
    conversations: 0,
    packets: 0,
    bytes: 0,
    sources: [source],
    sourceCount: 1,
  } satisfies Partial<Finding>;
}

/** The ends and the time of a row about a request. */
export function rowAbout({ time, ends }: HttpRequest) {
  return { time, source: ends.client, target: ends.server, protocol: ends.protocol };
}
