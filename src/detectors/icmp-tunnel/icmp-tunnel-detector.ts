import { formatAddress } from "../../core/address.ts";
import { countOf } from "../../core/format-count.ts";
import { SECOND } from "../../core/time.ts";
import { DESTINATION, Protocol } from "../../input/packets/packet.ts";
import type { EndedConversation } from "../../traffic/conversations/ended-conversation.ts";
import { HistoryTable, namesOf, Span } from "../../traffic/history/history-table.ts";
import { affectedHost } from "../compromise/affected-host.ts";
import { HostKey } from "../compromise/host-records.ts";
import type { Detector, DetectorContext } from "../detector.ts";

/** Within about an hour. Loss and duplicates change the number of replies, but not their size. */
const LEAST = { requests: 10, surplusBytes: 10_000, sizeRatio: 2 };
const QUIET = 6 * 3600 * SECOND;
const SERIES = 72;

enum Tally {
  replyBytes,
  replies,
  requestBytes,
  requests,
}
enum Mark {
  firstUnreported,
  unreported,
  last,
}

/** An echo reply repeats its request's data, so replies that are far larger carry something else. This is a fixed rule. */
export class IcmpTunnelDetector implements Detector {
  readonly needs = ["conversation"] as const;
  readonly judged = 0;
  private readonly pairs: HistoryTable;
  private readonly key = new HostKey();

  constructor(private readonly context: DetectorContext) {
    const { history } = context;
    const layout = { tallies: namesOf(Tally), marks: namesOf(Mark), novelties: 0 };
    this.pairs = history.keep("echoes", new HistoryTable(layout, history.sizes.tunnelHistory));
  }

  observe(conversation: EndedConversation): void {
    const { protocol, sentPackets, sentBytes, replyPackets, replyBytes, start, end } = conversation;
    if ((protocol !== Protocol.icmp && protocol !== Protocol.icmpv6) || !(sentBytes + replyBytes >= 0)) return;
    const { pairs, key } = this;
    key.at(protocol, 0).addresses.set(conversation.addresses);
    // Ordinary pings take no room.
    const slot = replyBytes > sentBytes ? pairs.open(key, end) : pairs.find(key, end);
    if (slot < 0) return;
    pairs.add(slot, Tally.requests, sentPackets);
    pairs.add(slot, Tally.requestBytes, sentBytes);
    pairs.add(slot, Tally.replies, replyPackets);
    pairs.add(slot, Tally.replyBytes, replyBytes);
    const last = pairs.mark(slot, Mark.last);
    if (end - last > QUIET) pairs.setMark(slot, Mark.unreported, 0);
    if (pairs.mark(slot, Mark.unreported) === 0) pairs.setMark(slot, Mark.firstUnreported, Math.max(start, last));
    pairs.addToMark(slot, Mark.unreported, sentPackets + replyPackets);
    pairs.setMark(slot, Mark.last, end);
    this.judge(slot, conversation);
  }

  private judge(slot: number, { addresses, protocol, end }: EndedConversation): void {
    const { pairs } = this;
    const hour = (tally: Tally): number => pairs.tally(slot, tally, Span.hour);
    const requestSize = hour(Tally.requestBytes) / hour(Tally.requests);
    const replySize = hour(Tally.replyBytes) / hour(Tally.replies);
    const surplus = hour(Tally.replyBytes) - hour(Tally.requestBytes);
    if (hour(Tally.requests) < LEAST.requests || surplus < LEAST.surplusBytes) return;
    if (replySize < LEAST.sizeRatio * requestSize) return;
    const [client, server] = [formatAddress(addresses), formatAddress(addresses, DESTINATION)];
    const reasons = [
      `its pings carry about ${countOf(requestSize, "byte")} each, and their replies ${countOf(replySize, "byte")}`,
      `a true reply only repeats its ping, but these brought about ${countOf(surplus, "byte")} more`,
    ];
    this.context.report({
      ...affectedHost({ client, server, serverPort: 0, protocol }, pairs.mark(slot, Mark.unreported)),
      ...{ kind: "icmp-tunnel", subject: server, model: "weir-echo-rule", score: 1 - requestSize / replySize },
      ...{ series: SERIES, quiet: QUIET, start: Math.min(end, pairs.mark(slot, Mark.firstUnreported)), end },
      explain: () => ({ reasons }),
    });
    pairs.setMark(slot, Mark.unreported, 0);
  }
}
