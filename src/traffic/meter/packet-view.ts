import { ADDRESS_WORDS } from "../../core/address.ts";
import { decodeTransport } from "../../input/packets/decode/transport.ts";
import { DESTINATION, Fragment, Packet, Protocol, SOURCE } from "../../input/packets/packet.ts";
import { viewOf } from "../../input/packets/view-of.ts";
import { isIcmpError } from "../conversations/icmp.ts";
import { counterpartType, isIcmp } from "./icmp-ports.ts";
import type { FlowProfile } from "./profiles.ts";

/** Ethernet pads a shorter IP packet to this length. */
const SHORTEST_ETHERNET_PAYLOAD = 46;
/** Set in a key's protocol to keep one direction apart from the other. */
const OWN_FLOW = 256;
const IPV4_PROTOCOL_AT = 9;

export function isSelfAddressed({ addresses }: Packet): boolean {
  let difference = 0;
  for (let word = 0; word < ADDRESS_WORDS; word++)
    difference |= addresses[SOURCE + word] ^ addresses[DESTINATION + word];
  return difference === 0;
}

/** Gives `into` the transport header that an ICMP error quotes, if all of it is there. */
function readQuote({ bytes, payloadOffset, payloadCaptured, payloadLength }: Packet, into: Packet): void {
  const ipHeader = 4 * (bytes[payloadOffset] & 15);
  const protocol = bytes[payloadOffset + IPV4_PROTOCOL_AT];
  const shortestHeader = protocol === Protocol.tcp ? 20 : protocol === Protocol.udp ? 8 : Number.NaN;
  if (!(ipHeader + shortestHeader <= payloadCaptured)) return;
  into.protocol = protocol;
  decodeTransport(
    into,
    viewOf(bytes),
    payloadOffset + ipHeader,
    payloadLength - ipHeader,
    payloadOffset + payloadCaptured,
  );
}

/** Shows packets as a profile's meter sees them. The reader's packet is never changed, since others share it. */
export class PacketView {
  private readonly changed = new Packet();
  private readonly changedKey = new Packet();

  constructor(private readonly profile: FlowProfile) {}

  see(packet: Packet): Packet {
    const { protocols, paddingIsPayload } = this.profile;
    if (protocols === undefined) return packet;
    const { protocol } = packet;
    if ((protocol !== Protocol.tcp && protocol !== Protocol.udp) || packet.fragment === Fragment.later) {
      return this.withoutTransport(packet, protocols);
    }
    if (!paddingIsPayload || protocol !== Protocol.tcp || packet.ipLength >= SHORTEST_ETHERNET_PAYLOAD) return packet;
    const padded = this.copy(packet);
    padded.payloadLength += SHORTEST_ETHERNET_PAYLOAD - packet.ipLength;
    return padded;
  }

  /** The packet whose addresses, ports and protocol find the flow. */
  keyOf(packet: Packet): Packet {
    const { protocol, sourcePort, destinationPort } = packet;
    const byType = isIcmp(protocol) && this.profile.protocols === undefined;
    const apart = this.profile.loopback === "two-flows" && sourcePort > destinationPort && isSelfAddressed(packet);
    if (!byType && !apart) return packet;
    const key = this.changedKey;
    key.addresses.set(packet.addresses);
    key.protocol = apart ? protocol | OWN_FLOW : protocol;
    key.sourcePort = byType ? packet.icmpType : sourcePort;
    key.destinationPort = byType ? (counterpartType(protocol, packet.icmpType) ?? packet.icmpCode) : destinationPort;
    return key;
  }

  private withoutTransport(packet: Packet, protocols: readonly number[]): Packet {
    const { protocol } = packet;
    const bare = this.copy(packet);
    bare.protocol = protocols.includes(protocol) && packet.fragment !== Fragment.later ? protocol : 0;
    bare.sourcePort = bare.destinationPort = bare.transportHeaderLength = bare.payloadLength = 0;
    if (this.profile.readsQuotes && protocol === Protocol.icmp && isIcmpError(packet)) readQuote(packet, bare);
    return bare;
  }

  /** Copies the fields that the meter reads. */
  private copy(packet: Packet): Packet {
    const { changed } = this;
    changed.addresses.set(packet.addresses);
    changed.time = packet.time;
    changed.protocol = packet.protocol;
    changed.sourcePort = packet.sourcePort;
    changed.destinationPort = packet.destinationPort;
    changed.ipLength = packet.ipLength;
    changed.transportHeaderLength = packet.transportHeaderLength;
    changed.payloadLength = packet.payloadLength;
    changed.tcpFlags = packet.tcpFlags;
    changed.tcpWindow = packet.tcpWindow;
    changed.icmpType = packet.icmpType;
    changed.icmpCode = packet.icmpCode;
    return changed;
  }
}
