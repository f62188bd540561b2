import { isMulticast } from "../../../core/address.ts";
import type { Ends } from "../../../input/messages/message.ts";
import { DESTINATION, Fragment, type Packet, SOURCE } from "../../../input/packets/packet.ts";
import { addressText } from "../../conversations/address-text.ts";
import { Analyzer, type AppProtocol, Claim, type Connection, type MessageSink, type Sender } from "../analyzer.ts";
import { uint16 } from "../bytes.ts";
import { DnsMessage, HEADER_BYTES } from "./dns-message.ts";
import { Asked, Lookups } from "./lookups.ts";

/** Over TCP, each message follows its length. */
const LENGTH_BYTES = 2;
/** A question is shorter than this many times 256 bytes. */
const QUESTION_HIGH_BYTE = 4;
/** NetBIOS borrows the format for its own names, which are one label of this length, and these two types. */
const NETBIOS = { label: 32, types: [32, 33] };

function endsOf({ addresses, sourcePort, destinationPort, protocol }: Packet, isResponse: boolean): Ends {
  return {
    client: addressText(addresses, isResponse ? DESTINATION : SOURCE),
    clientPort: isResponse ? destinationPort : sourcePort,
    server: addressText(addresses, isResponse ? SOURCE : DESTINATION),
    serverPort: isResponse ? sourcePort : destinationPort,
    protocol,
    proved: false,
  };
}

class DnsOverTcp extends Analyzer {
  constructor(
    connection: Connection,
    private readonly message: DnsMessage,
    private readonly lookups: Lookups,
  ) {
    super(connection);
  }

  read(bytes: Uint8Array, at: number, end: number, from: Sender): number {
    if (end - at < LENGTH_BYTES) return at;
    const next = at + LENGTH_BYTES + uint16(bytes, at);
    if (next > end && !from.isCut) return at;
    const { message, lookups, connection } = this;
    const isSound =
      message.open(bytes, at + LENGTH_BYTES, Math.min(next, end)) &&
      (message.isResponse
        ? lookups.addAnswer(message, connection.ends, from.time)
        : lookups.addQuestions(message, connection.ends, from.time, Asked.directly));
    if (!isSound && next <= end) connection.noteMalformed();
    return next;
  }
}

/** DNS, and mDNS and LLMNR, which share its messages. */
export class Dns implements AppProtocol {
  readonly name = "dns";
  readonly gives = "dns";
  readonly recurs = true;
  private readonly message = new DnsMessage();
  private readonly lookups: Lookups;

  constructor(private readonly sink: MessageSink) {
    this.lookups = new Lookups(sink);
  }

  recognise(bytes: Uint8Array, at: number, end: number): Claim {
    const { message } = this;
    const start = at + LENGTH_BYTES;
    if (end - start < HEADER_BYTES) return bytes[at] < QUESTION_HIGH_BYTE ? Claim.maybe : Claim.no;
    const next = start + uint16(bytes, at);
    if (!message.open(bytes, start, Math.min(next, end)) || message.questions !== 1) return Claim.no;
    if (message.beginsWell()) return message.isResponse ? Claim.server : Claim.client;
    return next > end && bytes[at] < QUESTION_HIGH_BYTE ? Claim.maybe : Claim.no;
  }

  recogniseDatagram({ bytes, payloadOffset: at, payloadCaptured }: Packet): Claim {
    const { message } = this;
    if (!message.open(bytes, at, at + payloadCaptured) || !message.beginsWell()) return Claim.no;
    if (bytes[at + HEADER_BYTES] === NETBIOS.label && NETBIOS.types.includes(message.type)) return Claim.no;
    return message.isResponse ? Claim.server : Claim.client;
  }

  open(connection: Connection): Analyzer {
    return new DnsOverTcp(connection, this.message, this.lookups);
  }

  readDatagram(packet: Packet): void {
    const { bytes, payloadOffset: at, payloadCaptured } = packet;
    if (this.message.open(bytes, at, at + payloadCaptured) && this.take(packet)) return;
    const isWhole = payloadCaptured === packet.payloadLength && packet.fragment === Fragment.none;
    if (isWhole) this.sink.counters.malformedMessages++;
  }

  advanceTo(time: number): void {
    this.lookups.advanceTo(time);
  }

  finish(): void {
    this.lookups.advanceTo(Number.POSITIVE_INFINITY);
  }

  private take(packet: Packet): boolean {
    const { message, lookups } = this;
    const isToGroup = isMulticast(packet.addresses, DESTINATION);
    if (!message.isResponse) {
      const asked = !isToGroup
        ? Asked.directly
        : packet.sourcePort === packet.destinationPort
          ? Asked.byName
          : Asked.ofGroup;
      return lookups.addQuestions(message, endsOf(packet, false), packet.time, asked);
    }
    if (!isToGroup && (message.questions > 0 || message.answers === 0)) {
      return lookups.addAnswer(message, endsOf(packet, true), packet.time);
    }
    for (let index = 0; index < message.questions; index++) if (!message.nextQuestion()) return false;
    return lookups.addRecords(message);
  }
}
