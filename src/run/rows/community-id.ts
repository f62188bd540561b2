import { hash } from "node:crypto";
import { ADDRESS_WORDS, isIpv4 } from "../../core/address.ts";
import { DESTINATION, Protocol, SOURCE } from "../../input/packets/packet.ts";
import { counterpartType, isIcmp } from "../../traffic/meter/icmp-ports.ts";
import { compareAddresses, type FlowIdentity } from "./identity.ts";

const HASHED_WITH_PORTS = [Protocol.tcp, Protocol.udp, Protocol.icmp, Protocol.icmpv6, Protocol.sctp];
const SEED_BYTES = 2;
const tuple = new Uint8Array(SEED_BYTES + 8 * ADDRESS_WORDS + 6);
const view = new DataView(tuple.buffer);
const prefixes = Array.from({ length: tuple.length + 1 }, (_, length) => tuple.subarray(0, length));

/** Version 1 of the flow hash that Zeek, Suricata and Wireshark share, with seed 0, without its `1:` prefix. */
export function communityHash(flow: FlowIdentity): string {
  const { addresses, protocol } = flow;
  const icmp = isIcmp(protocol);
  const counterpart = icmp ? counterpartType(protocol, flow.icmpType) : undefined;
  const sourcePort = icmp ? flow.icmpType : flow.sourcePort;
  const destinationPort = icmp ? (counterpart ?? flow.icmpCode) : flow.destinationPort;
  const oneWay = icmp && counterpart === undefined;
  const order = compareAddresses(addresses, SOURCE, addresses, DESTINATION) || sourcePort - destinationPort;
  const swapped = order > 0 && !oneWay;
  const firstWord = isIpv4(addresses) ? ADDRESS_WORDS - 1 : 0;
  const middle = putAddress(SEED_BYTES, addresses, swapped ? DESTINATION : SOURCE, firstWord);
  const at = putAddress(middle, addresses, swapped ? SOURCE : DESTINATION, firstWord);
  view.setUint16(at, protocol << 8);
  view.setUint16(at + 2, swapped ? destinationPort : sourcePort);
  view.setUint16(at + 4, swapped ? sourcePort : destinationPort);
  return hash("sha1", prefixes[at + (HASHED_WITH_PORTS.includes(protocol) ? 6 : 2)], "base64");
}

function putAddress(start: number, addresses: Int32Array, from: number, firstWord: number): number {
  let at = start;
  for (let word = firstWord; word < ADDRESS_WORDS; word++, at += 4) view.setInt32(at, addresses[from + word]);
  return at;
}
