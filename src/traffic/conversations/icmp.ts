import { ADDRESS_WORDS } from "../../core/address.ts";
import { type Packet, Protocol, SOURCE } from "../../input/packets/packet.ts";
import { int32, uint16 } from "../analyzers/bytes.ts";
import type { FlowKey } from "../flow-index.ts";

const IPV6_HEADER = 40;
const IPV4_HEADER = 20;

type IcmpMessage = Pick<Packet, "protocol" | "icmpType">;

export function isIcmpError({ protocol, icmpType }: IcmpMessage): boolean {
  if (protocol === Protocol.icmpv6) return icmpType < 128;
  return protocol === Protocol.icmp && (icmpType === 3 || icmpType === 11 || icmpType === 12);
}

export function isEchoRequest({ protocol, icmpType }: IcmpMessage): boolean {
  return icmpType === (protocol === Protocol.icmpv6 ? 128 : 8);
}

/** Fills `key` with the 5-tuple of an answer to the packet that an ICMP error quotes. False if too little is quoted. */
export function readQuotedKey(packet: Packet, key: FlowKey): boolean {
  const { bytes, payloadOffset: at } = packet;
  const ipv6 = packet.protocol === Protocol.icmpv6;
  const headerLength = ipv6 ? IPV6_HEADER : Math.max(IPV4_HEADER, 4 * (bytes[at] & 15));
  if (packet.payloadCaptured < headerLength + 4) return false;
  const quotedWords = ipv6 ? ADDRESS_WORDS : 1;
  key.addresses.set(packet.addresses);
  // The error may come from a router, so the responder is the quoted destination, not the error's sender.
  for (let word = 0; word < quotedWords; word++) {
    key.addresses[SOURCE + ADDRESS_WORDS - quotedWords + word] = int32(bytes, at + (ipv6 ? 24 : 16) + 4 * word);
  }
  key.protocol = bytes[at + (ipv6 ? 6 : 9)];
  const ports = at + headerLength;
  const hasPorts = key.protocol === Protocol.tcp || key.protocol === Protocol.udp;
  key.destinationPort = hasPorts ? uint16(bytes, ports) : 0;
  key.sourcePort = hasPorts ? uint16(bytes, ports + 2) : 0;
  return true;
}
