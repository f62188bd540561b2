import { type Packet, Protocol } from "../packet.ts";
import { underEthernet, underEtherType, underRaw } from "./link.ts";

const Tunnel = { ipv4: 4, ipv6: 41, gre: 47 } as const;
/** Linux and flannel use the second port of VXLAN. */
const Port = { gtp: 2152, vxlan: 4789, geneve: 6081, linuxVxlan: 8472, tzsp: 37_008 } as const;
const VXLAN_VALID_ID = 0x08;
const Gtp = { versionBits: 0xf0, version1: 0x30, extended: 0x04, optionalFields: 0x07, userData: 255 } as const;
const Tzsp = { version: 1, ethernet: 1, padding: 0, end: 1 } as const;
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

function underVxlan(view: DataView, at: number, end: number): number {
  return view.getUint8(at) & VXLAN_VALID_ID ? underEthernet(view, at + 8, end) : NONE;
}

function underGeneve(view: DataView, at: number, end: number): number {
  const first = view.getUint8(at);
  return first >> 6 === 0 ? underEtherType(view, view.getUint16(at + 2), at + 8 + 4 * first, end) : NONE;
}

function underGtp(view: DataView, start: number, end: number): number {
  const flags = view.getUint8(start);
  if ((flags & Gtp.versionBits) !== Gtp.version1 || view.getUint8(start + 1) !== Gtp.userData) return NONE;
  let at = start + (flags & Gtp.optionalFields ? 12 : 8);
  // Each extension starts with its length in words, and ends with the type of the next.
  while (flags & Gtp.extended && at < end && view.getUint8(at - 1) !== 0) at += 4 * (view.getUint8(at) || 1);
  return underRaw(view, at, end);
}

function underTzsp(view: DataView, start: number, end: number): number {
  if (view.getUint8(start) !== Tzsp.version || view.getUint16(start + 2) !== Tzsp.ethernet) return NONE;
  for (let at = start + 4; at + 2 <= end; ) {
    const tag = view.getUint8(at);
    if (tag === Tzsp.end) return underEthernet(view, at + 1, end);
    at += tag === Tzsp.padding ? 1 : 2 + view.getUint8(at + 1);
  }
  return NONE;
}

function udpTunnelOn(port: number): typeof underVxlan | undefined {
  switch (port) {
    case Port.vxlan:
    case Port.linuxVxlan:
      return underVxlan;
    case Port.geneve:
      return underGeneve;
    case Port.gtp:
      return underGtp;
    case Port.tzsp:
      return underTzsp;
    default:
      return undefined;
  }
}

/** A quick test that rules out nearly all traffic before `underTunnel`. */
export function mayBeTunnel({ protocol, destinationPort }: Packet): boolean {
  if (protocol === Protocol.udp) return udpTunnelOn(destinationPort) !== undefined;
  return protocol === Tunnel.gre || protocol === Tunnel.ipv4 || protocol === Tunnel.ipv6;
}

/** The offset of the IP header that `packet` carries, or a negative number if it carries none. */
export function underTunnel(view: DataView, packet: Packet): number {
  const at = packet.payloadOffset;
  const end = at + packet.payloadCaptured;
  if (at + 8 > end) return NONE;
  if (packet.protocol === Tunnel.gre) return underGre(view, at, end);
  if (packet.protocol !== Protocol.udp) return at;
  return udpTunnelOn(packet.destinationPort)?.(view, at, end) ?? NONE;
}
