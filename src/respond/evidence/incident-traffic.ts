import { ADDRESS_WORDS, formatAddress, Network } from "../../core/address.ts";
import { readAddressText } from "../../core/read-address.ts";
import { SECOND } from "../../core/time.ts";
import { kindOf } from "../../detectors/list.ts";
import { isThisServer } from "../../incidents/direction.ts";
import type { Incident } from "../../incidents/incident.ts";
import type { Match } from "../../incidents/match.ts";
import { type Ends, type Message, THIS_SERVER } from "../../input/messages/message.ts";
import { DESTINATION, type Packet, SOURCE, TcpFlag } from "../../input/packets/packet.ts";
import { type FlowRecord, UNKNOWN } from "../../input/records/flow-record.ts";

/** An incident's ends are those of its evidence. A connection opens before its first login, and closes after its last. */
const MARGIN = 5 * SECOND;
const SYN_ACK = TcpFlag.syn | TcpFlag.ack;

export type PacketHeaders = Pick<
  Packet,
  "time" | "addresses" | "protocol" | "sourcePort" | "destinationPort" | "tcpFlags"
>;

/** Where a host used the domains that an incident is about. */
export interface NamedTraffic {
  /** Those in which it asked for one. */
  readonly conversations: readonly Ends[];
  /** The addresses that its look-ups gave. */
  readonly servers: ReadonlySet<string>;
  isAbout(message: Message): boolean;
}

/** Tells an incident's traffic from the rest: a flood by its filter, and any other attack by its sources' conversations. */
export class IncidentTraffic {
  /** Absent for a server's own log, which does not name it. */
  private readonly target?: Network;
  /** By the low word of an IPv4 address or the second of an IPv6 range. Absent if the sources are not all known. */
  private readonly sources?: Map<number, Network[]>;
  private readonly match?: Match;
  private readonly service?: { protocol: number; port: number };
  private named?: Omit<NamedTraffic, "conversations"> & { readonly conversations: ReadonlySet<string> };
  private readonly words = new Int32Array(2 * ADDRESS_WORDS);

  /** `culprits` are the sources that took part, beyond those that this report of the incident names. */
  constructor(
    private readonly incident: Incident,
    culprits: readonly string[] = [],
  ) {
    const { kind, protocol, targetPort: port, sources, sourceCount } = incident;
    const { match, family, concernsBothEnds } = kindOf(kind) ?? {};
    const target = Network.parse(incident.target);
    this.target = isThisServer(target) ? undefined : target;
    this.match = match?.(incident);
    // A log's port is at best a guess.
    if (this.target && port !== undefined && family !== "probe" && !concernsBothEnds) this.service = { protocol, port };
    const known = new Set([...culprits, ...sources.flatMap(({ address, takesPart }) => (takesPart ? address : []))]);
    // A flood's other sources may be forged ones that were never listed.
    if (this.match ? known.size < sourceCount : known.size === 0) return;
    this.sources = new Map();
    for (const network of [...known].map(Network.parse)) {
      const key = keyOf(network.words, 0);
      this.sources.set(key, [...(this.sources.get(key) ?? []), network]);
    }
  }

  /** From now on, these stand in place of the target. */
  follow(named: NamedTraffic): void {
    const keys = named.conversations.map((ends) => `${ends.clientPort} ${ends.server} ${ends.serverPort}`);
    this.named = { ...named, conversations: new Set(keys) };
  }

  isFromSource({ ends }: Pick<Message, "ends">): boolean {
    return readAddressText(ends.client, this.words, SOURCE) && this.isSource(this.words, SOURCE);
  }

  isDuring(start: number, end = start): boolean {
    return end >= this.incident.start - MARGIN && start <= this.incident.end + MARGIN;
  }

  holdsPacket(packet: PacketHeaders): boolean {
    return this.isDuring(packet.time) && this.resembles(packet);
  }

  /** Whatever its time. */
  resembles({ addresses, protocol, sourcePort, destinationPort, tcpFlags }: PacketHeaders): boolean {
    if (!this.match) return this.joins(addresses, protocol, sourcePort, destinationPort);
    const { tcpFlags: flags } = this.match;
    if (flags !== undefined && (tcpFlags & SYN_ACK) !== flags) return false;
    return this.goes(addresses, SOURCE, protocol, sourcePort, destinationPort);
  }

  /** A record's flags are those of all its packets, and either end may have been taken for its source. */
  holdsRecord(record: FlowRecord): boolean {
    const { addresses, protocol, sourcePort, destinationPort, forward, backward } = record;
    const flags = this.match?.tcpFlags ?? 0;
    const sent = ({ tcpFlags }: typeof forward): boolean => tcpFlags === UNKNOWN || (tcpFlags & flags) === flags;
    return (
      this.isDuring(record.start, record.end) &&
      ((sent(forward) && this.goes(addresses, SOURCE, protocol, sourcePort, destinationPort)) ||
        ((!this.match || backward.packets > 0) &&
          sent(backward) &&
          this.goes(addresses, DESTINATION, protocol, destinationPort, sourcePort)))
    );
  }

  /** `ends` may name the client behind a proxy. */
  holdsMessage(message: Message, ends = message.ends): boolean {
    const { server, protocol, clientPort, serverPort } = ends;
    const { words, named } = this;
    if (!this.isDuring(message.time) || !this.isFromSource({ ends })) return false;
    if (named) return named.isAbout(message);
    if (server === THIS_SERVER) return true;
    return readAddressText(server, words, DESTINATION) && this.goes(words, SOURCE, protocol, clientPort, serverPort);
  }

  private joins(addresses: Int32Array, protocol: number, sourcePort: number, destinationPort: number): boolean {
    return (
      this.goes(addresses, SOURCE, protocol, sourcePort, destinationPort) ||
      this.goes(addresses, DESTINATION, protocol, destinationPort, sourcePort)
    );
  }

  /** Whether it goes from a source, whose address is at `from`, to the target. */
  private goes(addresses: Int32Array, from: number, protocol: number, fromPort: number, toPort: number): boolean {
    const { target, match, service, named } = this;
    if (!this.isSource(addresses, from)) return false;
    if (named) {
      const server = formatAddress(addresses, DESTINATION - from);
      return named.servers.has(server) || named.conversations.has(`${fromPort} ${server} ${toPort}`);
    }
    if (target && !target.contains(addresses, DESTINATION - from)) return false;
    // A fragment whose first was not seen has no ports.
    const portless = fromPort === 0 && toPort === 0;
    if (!match) return !service || (protocol === service.protocol && (portless || toPort === service.port));
    const byPorts =
      (match.sourcePorts?.includes(fromPort) ?? true) && (match.destinationPorts?.includes(toPort) ?? true);
    return protocol === match.protocol && (portless || byPorts);
  }

  private isSource(addresses: Int32Array, at: number): boolean {
    if (!this.sources) return true;
    return this.sources.get(keyOf(addresses, at))?.some((source) => source.contains(addresses, at)) ?? false;
  }
}

/** The same for every address of a source, which is at widest an IPv6 /64. */
function keyOf(addresses: Int32Array, at: number): number {
  return addresses[at] === 0 ? addresses[at + 3] : addresses[at + 1];
}
