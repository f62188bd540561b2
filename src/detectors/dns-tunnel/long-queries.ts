import { formatAddress } from "../../core/address.ts";
import { countOf } from "../../core/format-count.ts";
import { SECOND } from "../../core/time.ts";
import type { Finding } from "../../incidents/finding.ts";
import type { DnsLookup } from "../../input/messages/message.ts";
import { DESTINATION, Protocol } from "../../input/packets/packet.ts";
import type { EndedConversation } from "../../traffic/conversations/ended-conversation.ts";
import { HistoryTable, namesOf, Span } from "../../traffic/history/history-table.ts";
import { affectedHost } from "../compromise/affected-host.ts";
import { HostKey } from "../compromise/host-records.ts";
import { percent } from "../compromise/statistics.ts";

const DNS_PORT = 53;
/** A name of over 110 characters makes a query this long. A longer one than any name can make is encrypted DNS. */
const LONG = { name: 100, leastBytes: 170, mostBytes: 310 };
/** The wait lets a flood pass, and lets look-ups that could be read come in first. */
const LEAST = { queries: 100, share: 0.8, seconds: 60 };
const FADED_AWAY = 0.1;
const SERIES = 71;

enum Tally {
  long,
  all,
  read,
}
enum Mark {
  first,
  unreported,
}

/** Finds a tunnel whose names cannot be read, as in flow records and cut packets, by a fixed rule on the size of its queries. */
export class LongQueries extends HistoryTable {
  private readonly key = new HostKey().at(Protocol.udp, DNS_PORT);

  constructor(capacity: number) {
    super({ tallies: namesOf(Tally), marks: namesOf(Mark), novelties: 0 }, capacity);
  }

  addLookup({ query, ends, time }: DnsLookup): void {
    if (query.length >= LONG.name) this.add(this.open(this.key.between(ends), time), Tally.read);
  }

  addConversation(conversation: EndedConversation): Omit<Finding, "kind"> | undefined {
    if (conversation.destinationPort !== DNS_PORT || conversation.protocol !== Protocol.udp) return undefined;
    const { addresses, sentBytes, sentPackets, replyPackets, start, end } = conversation;
    const [bytes, answered] = [sentBytes / sentPackets, Math.min(sentPackets, replyPackets)];
    const isLong = bytes >= LONG.leastBytes && bytes <= LONG.mostBytes;
    if (!(answered > 0) || (!isLong && this.size === 0)) return undefined;
    this.key.addresses.set(addresses);
    const slot = isLong ? this.open(this.key, end) : this.find(this.key, end);
    if (slot >= 0) this.add(slot, Tally.all, answered);
    if (!isLong) return undefined;
    if (this.tally(slot, Tally.long, Span.hour) < FADED_AWAY) {
      this.setMark(slot, Mark.first, start);
      this.setMark(slot, Mark.unreported, 0);
    }
    this.add(slot, Tally.long, answered);
    this.addToMark(slot, Mark.unreported, answered);
    return this.judge(slot, conversation, bytes);
  }

  private judge(slot: number, { addresses, end }: EndedConversation, bytes: number): Omit<Finding, "kind"> | undefined {
    const [long, all, read] = [Tally.long, Tally.all, Tally.read].map((tally) => this.tally(slot, tally, Span.hour));
    const [start, events, share] = [this.mark(slot, Mark.first), this.mark(slot, Mark.unreported), long / all];
    if (read > long / 4 || long < LEAST.queries || share < LEAST.share || end - start < LEAST.seconds * SECOND)
      return undefined;
    this.setMark(slot, Mark.unreported, 0);
    const [client, server] = [formatAddress(addresses), formatAddress(addresses, DESTINATION)];
    const reasons = [
      `${percent(share)} of its queries are far longer than a host name needs, the latest ${countOf(bytes, "byte")}`,
      "the names cannot be read from this input",
    ];
    return {
      ...affectedHost({ client, server, serverPort: DNS_PORT, protocol: Protocol.udp }, events),
      ...{ model: "weir-long-queries-rule", score: Math.min(1, share), series: SERIES, start, end },
      explain: () => ({ reasons }),
    };
  }
}
