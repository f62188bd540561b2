import { ADDRESS_WORDS, formatAddress, Network } from "../../core/address.ts";
import { readAddressText } from "../../core/read-address.ts";
import { Recent } from "../../core/recent.ts";
import { SECOND } from "../../core/time.ts";
import { addName } from "../../incidents/names.ts";
import { MOST_NAMES } from "../../incidents/schema.ts";
import { type Message, nameIn, THIS_SERVER } from "../../input/messages/message.ts";
import { DESTINATION, SOURCE } from "../../input/packets/packet.ts";
import type { EndedConversation } from "../../traffic/conversations/ended-conversation.ts";
import { coveringNetwork } from "../../traffic/windows/sketches.ts";
import { defang, plainName } from "../compromise/domain.ts";
import type { Detector, DetectorContext } from "../detector.ts";
import type { Intel, Listing } from "./intel.ts";

/** A host that calls out every few minutes is one incident. */
const QUIET = 900 * SECOND;
const SERIES = { conversations: 90, messages: 91 };
/** A flood that forges listed sources must not fill the tracker. */
const MOST_A_TICK = 200;
/** An initiator's further targets are told as the range that holds them, so that a sweep is a few incidents. */
const MOST_TARGETS = 8;
const MOST_NAME_LENGTH = 253;
const DOUBT = "a list is no evidence of an attack; to block one, use weir blocks add";
const USES = { dns: "looked up", tls: "opened a TLS connection to", http: "made a request to", login: "" };

interface Ends {
  readonly source: string;
  readonly target: string;
  readonly protocol: number;
  readonly port: number;
  readonly proved: boolean;
  /** The initiator went to something listed, rather than being listed itself. */
  readonly reachedOut: boolean;
  readonly series: number;
}

/** What one initiator did with one responder during a tick. */
interface Contact extends Ends {
  start: number;
  end: number;
  conversations: number;
  packets: number;
  bytes: number;
  events: number;
  readonly reasons: Set<string>;
  readonly names: Set<string>;
}

function listedAs(subject: string, { entry, list }: Listing): string {
  return `${subject}, which ${list} lists${entry === subject ? "" : ` as part of ${entry}`}`;
}

/** Looks up both ends of each conversation and message, and the name that each message asks for. */
export class ListedDetector implements Detector {
  readonly needs = ["conversation", "dns", "tls", "http", "login"] as const;
  readonly judged = 0;
  private intel?: Intel;
  private dropped = 0;
  private readonly contacts = new Map<string, Contact>();
  private readonly reach = new Recent<{ own: Set<string>; rest?: Network }>(QUIET, () => ({ own: new Set() }));
  private readonly words = new Int32Array(ADDRESS_WORDS);

  constructor(private readonly context: DetectorContext) {
    this.intel = context.intel;
  }

  get evicted(): number {
    return this.dropped + this.reach.evicted;
  }

  useIntel(intel: Intel): void {
    this.intel = intel;
  }

  observe(observation: EndedConversation | Message): void {
    if (observation.type === "conversation") this.addConversation(observation);
    else this.addMessage(observation);
  }

  advanceTo(): void {
    for (const contact of this.contacts.values()) this.report(contact);
    this.contacts.clear();
  }

  finish(): void {
    this.advanceTo();
  }

  private addConversation(conversation: EndedConversation): void {
    const { addresses, protocol, destinationPort: port, proved, start, end } = conversation;
    const from = this.intel?.findAddress(addresses, SOURCE);
    const to = this.intel?.findAddress(addresses, DESTINATION);
    if (!from && !to) return;
    const [source, target] = [formatAddress(addresses, SOURCE), formatAddress(addresses, DESTINATION)];
    const ends = { source, target, protocol, port, proved, reachedOut: !from, series: SERIES.conversations };
    const contact = this.contactOf(ends, start, end, from, to);
    if (!contact) return;
    contact.conversations += Number(conversation.opens || contact.conversations === 0);
    contact.packets += conversation.sentPackets || 0;
    contact.bytes += conversation.sentIpBytes || 0;
  }

  private addMessage(message: Message): void {
    const { client: source, server: target, protocol, serverPort: port, proved, logged } = message.ends;
    const name = nameIn(message);
    // In a server's own log, the name is its own or whatever a client cared to send.
    const named = target === THIS_SERVER ? undefined : this.intel?.findName(name);
    const from = this.findText(source);
    const to = this.findText(target);
    if (!named && !from && !to) return;
    const ends = { source, target, protocol, port, proved: proved || logged === true };
    const contact = this.contactOf(
      { ...ends, reachedOut: !from, series: SERIES.messages },
      message.time,
      message.time,
      from,
      to,
    );
    if (!contact) return;
    contact.events++;
    if (!named) return;
    const shown = name.slice(-MOST_NAME_LENGTH);
    addName(contact.names, plainName(shown));
    if (contact.reasons.size >= MOST_NAMES) return;
    contact.reasons.add(`${USES[message.type]} ${listedAs(defang(shown), { ...named, entry: defang(named.entry) })}`);
  }

  private findText(address: string): Listing | undefined {
    return readAddressText(address, this.words, 0) ? this.intel?.findAddress(this.words) : undefined;
  }

  private contactOf(ends: Ends, start: number, end: number, from?: Listing, to?: Listing): Contact | undefined {
    const key = `${ends.source} ${ends.target} ${ends.series}`;
    const known = this.contacts.get(key);
    if (!known && this.contacts.size >= MOST_A_TICK) {
      // Whoever has reached out matters more than one more of a flood's sources.
      if (!ends.reachedOut || this.contacts.size >= 10 * MOST_A_TICK) return void this.dropped++;
    }
    const counts = { conversations: 0, packets: 0, bytes: 0, events: 0 };
    const contact = known ?? { ...ends, ...counts, start, end, reasons: new Set<string>(), names: new Set<string>() };
    this.contacts.set(key, contact);
    if (from) contact.reasons.add(`came from ${listedAs(ends.source, from)}`);
    if (to) contact.reasons.add(`went to ${listedAs(ends.target, to)}`);
    return Object.assign(contact, {
      start: Math.min(contact.start, start),
      end: Math.max(contact.end, end),
      port: contact.port === ends.port ? ends.port : 0,
    });
  }

  private targetOf({ source, target, end, reachedOut }: Contact): Network {
    const [reach, host] = [
      this.reach.get(`${source} ${reachedOut} ${target.includes(":")}`, end),
      Network.parse(target),
    ];
    if (reach.own.size < MOST_TARGETS) reach.own.add(target);
    if (reach.own.has(target)) return host;
    reach.rest = coveringNetwork(reach.rest ?? host, host);
    return reach.rest;
  }

  private report(contact: Contact): void {
    const { source, protocol, port, proved, reachedOut, series, start, end, conversations, packets, bytes } = contact;
    const events = series === SERIES.messages ? contact.events : undefined;
    const doubt = reachedOut ? "it is the host that may be affected" : DOUBT;
    this.context.report({
      ...{ kind: "listed", model: "lists", score: 1, quiet: QUIET, series },
      // Each host that reaches out is an incident of its own, while listed visitors gather into a crowd.
      ...(reachedOut && { family: "compromise" }),
      ...{ target: this.targetOf(contact), protocol, targetPort: port || undefined, names: [...contact.names] },
      ...{ start, end, conversations, packets, bytes, ...(events !== undefined && { events }) },
      sources: [{ address: source, weight: events ?? packets, takesPart: true, provedHandshake: proved, doubt }],
      sourceCount: 1,
      explain: () => ({ reasons: [...contact.reasons].slice(0, MOST_NAMES) }),
    });
  }
}
