import { ADDRESS_WORDS } from "../../core/address.ts";

export enum Protocol {
  icmp = 1,
  igmp = 2,
  tcp = 6,
  udp = 17,
  icmpv6 = 58,
  sctp = 132,
}

export enum TcpFlag {
  fin = 1,
  syn = 2,
  rst = 4,
  psh = 8,
  ack = 16,
  urg = 32,
  ece = 64,
  cwr = 128,
}

export enum Fragment {
  none = 0,
  first = 1,
  later = 2,
}

const PROTOCOL_NAMES: Record<number, string> = {
  1: "ICMP",
  2: "IGMP",
  6: "TCP",
  17: "UDP",
  47: "GRE",
  50: "ESP",
  58: "ICMPv6",
  89: "OSPF",
  132: "SCTP",
};

/** Like "TCP", or the number as text for a rare protocol. */
export function protocolName(protocol: number): string {
  return PROTOCOL_NAMES[protocol] ?? String(protocol);
}

/** Where each address starts in `Packet.addresses`. */
export const SOURCE = 0;
export const DESTINATION = ADDRESS_WORDS;

/** The innermost IP packet of a frame. The reader refills one instance, so keep a `copyPacket`. */
export class Packet {
  /** Whole microseconds since 1970, UTC. */
  time = Number.NaN;
  readonly addresses = new Int32Array(2 * ADDRESS_WORDS);
  protocol = 0;
  /** 0 where the protocol has none. A later fragment has its first fragment's ports, or 0 if that was not seen. */
  sourcePort = 0;
  destinationPort = 0;
  fragment: Fragment = Fragment.none;
  /** The IP id and the fragment offset in one word, which tells apart packets that are otherwise alike. */
  identification = 0;

  /** Lengths are those on the wire, whatever was captured. This one includes the IP header. */
  ipLength = 0;
  ipHeaderLength = 0;
  transportHeaderLength = 0;
  payloadLength = 0;

  tcpFlags = 0;
  tcpWindow = 0;
  /** Signed 32-bit, like the acknowledgement: compare with `(a - b) | 0`. */
  tcpSequence = 0;
  tcpAcknowledgement = 0;
  icmpType = 0;
  icmpCode = 0;

  /** The captured part of the payload is `payloadCaptured` bytes of `bytes` from `payloadOffset`. */
  bytes: Uint8Array = new Uint8Array(0);
  payloadOffset = 0;
  payloadCaptured = 0;
}

/** A packet that stays as it is, with its payload, when the reader moves on. */
export function copyPacket(packet: Packet): Packet {
  const bytes = new Uint8Array(
    packet.bytes.subarray(packet.payloadOffset, packet.payloadOffset + packet.payloadCaptured),
  );
  return Object.assign(new Packet(), packet, { addresses: packet.addresses.slice(), bytes, payloadOffset: 0 });
}

/** Far above any real frame, and low enough that a damaged length cannot exhaust memory. */
export const MAX_RECORD_BYTES = 1 << 24;
