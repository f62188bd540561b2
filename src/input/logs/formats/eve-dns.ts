import { BoundedMap } from "../../../core/bounded-map.ts";
import { SECOND } from "../../../core/time.ts";
import { queryTypeNumber, RESULTS } from "../../messages/dns-codes.ts";
import { type DnsLookup, type Ends, lowerCased, NO_ANSWER } from "../../messages/message.ts";
import { bytesOf, itemsOf, type Members, membersOf, numberOf, textOf } from "../members.ts";

const MOST_UNANSWERED = 4096;
const ANSWER_TIMEOUT = 10 * SECOND;

/** Joins EVE's questions to their answers. Suricata has had three layouts; the oldest has an event for each answer record. */
export class EveLookups {
  private readonly asked: BoundedMap<string, DnsLookup>;
  private flushedAt = 0;

  constructor(private readonly onUnanswered: (lookup: DnsLookup) => void) {
    this.asked = new BoundedMap(MOST_UNANSWERED, onUnanswered);
  }

  read(dns: Members, time: number, ends: Ends): DnsLookup | undefined {
    const { asked } = this;
    if (Math.abs(time - this.flushedAt) > ANSWER_TIMEOUT) {
      this.flush(time - ANSWER_TIMEOUT);
      this.flushedAt = time;
    }
    // A stub resolver may ask all of its servers at once, from one port and under one id.
    const key = `${ends.client} ${ends.clientPort} ${ends.server} ${ends.serverPort} ${numberOf(dns.id)}`;
    const question = membersOf(itemsOf(dns.queries)[0] ?? dns);
    const [query, queryType] = [lowerCased(bytesOf(question.rrname)), queryTypeNumber(textOf(question.rrtype))];
    const lookup: DnsLookup = { type: "dns", time, ends, query, queryType, result: NO_ANSWER, answers: [] };
    const earlier = asked.get(key);
    if (dns.type === "query" || dns.type === "request") {
      asked.set(key, lookup);
      return earlier;
    }
    asked.delete(key);
    if (!earlier && dns.version === undefined) return undefined;
    const records = itemsOf(dns.answers ?? [dns]).map((record) => membersOf(record).rdata);
    const grouped = dns.answers === undefined ? Object.values(membersOf(dns.grouped)).flat() : [];
    const answers = [...records, ...grouped].map(bytesOf).filter(Boolean);
    return { ...(earlier ?? lookup), result: Math.max(0, RESULTS.indexOf(textOf(dns.rcode))), answers };
  }

  /** Gives up on the questions from before `time`. */
  flush(time = Number.POSITIVE_INFINITY): void {
    for (const [key, lookup] of this.asked) {
      if (lookup.time >= time) continue;
      this.asked.delete(key);
      this.onUnanswered(lookup);
    }
  }
}
