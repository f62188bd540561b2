import { type Packet, Protocol } from "../packet.ts";
import { underEthernet, underEtherType } from "./link.ts";

const Tunnel = { ipv4: 4, ipv6: 41, gre: 47 } as const;
const VXLAN_PORT = 4789;
const VXLAN_VALID_ID = 0x08;
const GENEVE_PORT = 6081;
const Gre = { checksum: 0x8000, routing: 0x4000, key: 0x2000, sequence: 0x1000, acknowledgement: 0x80 } as const;
const ERSPAN_2 = 0x88be;
const ERSPAN_3 = 0x22eb;
const NONE = -1;

function underGre(view: DataView, start: number, end: number): number {
  const flags = view.getUint16(start);
  if (flags & Gre.routing) return NONE;
  const type = view.getUint16(start + 2);
  let at = start + 4;
  if (flags & Gre.checksum) at += 4;
  if (flags & Gre.key) at += 4;
  if (flags & Gre.sequence) at += 4;
  if (flags & Gre.acknowledgement) at += 4;
  // The first ERSPAN shares the second's type but has no sequence number and no header.
  if (type === ERSPAN_2) return underEthernet(view, flags & Gre.sequence ? at + 8 : at, end);
  if (type !== ERSPAN_3) return underEtherType(view, type, at, end);
  const subheader = at + 12 <= end && view.getUint8(at + 11) & 1 ? 8 : 0;
  return underEthernet(view, at + 12 + subheader, end);
}

/** A quick test that rules out nearly all traffic before `underTunnel`. */
export function mayBeTunnel({ protocol, destinationPort }: Packet): boolean {
  if (protocol === Protocol.udp) return destinationPort === VXLAN_PORT || destinationPort === GENEVE_PORT;
  return protocol === Tunnel.gre || protocol === Tunnel.ipv4 || protocol === Tunnel.ipv6;
}

/** The offset of the IP header that `packet` carries, or a negative number if it carries none. */
export function underTunnel(view: DataView, packet: Packet): number {
  const at = packet.payloadOffset;
  const end = at + packet.payloadCaptured;
  if (at + 8 > end) return NONE;
  if (packet.protocol === Tunnel.gre) return underGre(view, at, end);
  if (packet.protocol !== Protocol.udp) return at;
  const first = view.getUint8(at);
  if (packet.destinationPort === VXLAN_PORT) return first & VXLAN_VALID_ID ? underEthernet(view, at + 8, end) : NONE;
  return first >> 6 === 0 ? underEtherType(view, view.getUint16(at + 2), at + 8 + 4 * first, end) : NONE;
}
