import type { SkipReason } from "../summary.ts";

/** Each function here returns the offset of the IP header that lies under a header, or one of these. */
const TRUNCATED = -1;
const NOT_IP = -2;
const ARP = -3;
const UNKNOWN_LINK_TYPE = -4;
const REASONS: readonly SkipReason[] = ["truncated", "not-ip", "arp", "unknown-link-type"];

export function skipReasonOf(offset: number): SkipReason {
  return REASONS[-1 - offset];
}

const ETHERNET = 1;
const EtherType = {
  ipv4: 0x0800,
  arp: 0x0806,
  ipv6: 0x86dd,
  vlan: 0x8100,
  providerVlan: 0x88a8,
  oldProviderVlan: 0x9100,
  mpls: 0x8847,
  mplsMulticast: 0x8848,
  pppoeSession: 0x8864,
  ppp: 0x880b,
  bridgedEthernet: 0x6558,
} as const;
const MAX_8023_LENGTH = 1500;
const SNAP_PREFIX = 0xaaaa0300;
const PPP_IPV4 = 0x21;
const PPP_IPV6 = 0x57;
/** AF_INET, then AF_INET6 as Linux, Windows, NetBSD, FreeBSD and macOS number it. */
const IP_FAMILIES = [2, 10, 23, 24, 28, 30];

type LinkDecoder = (view: DataView, at: number, end: number) => number;

export function underEthernet(view: DataView, at: number, end: number): number {
  if (at + 14 > end) return TRUNCATED;
  const type = view.getUint16(at + 12);
  return type === EtherType.ipv4 ? at + 14 : underEtherType(view, type, at + 14, end);
}

/** A loop, not recursion, because a crafted frame can nest these headers thousands deep. */
export function underEtherType(view: DataView, firstType: number, start: number, end: number): number {
  let type = firstType;
  for (let at = start; at <= end; ) {
    switch (type) {
      case EtherType.ipv4:
      case EtherType.ipv6:
        return at;
      case EtherType.arp:
        return ARP;
      case EtherType.pppoeSession:
        return underPpp(view, at + 6, end);
      case EtherType.ppp:
        return underPpp(view, at, end);
      case EtherType.vlan:
      case EtherType.providerVlan:
      case EtherType.oldProviderVlan:
        at += 4;
        break;
      case EtherType.bridgedEthernet:
        at += 14;
        break;
      case EtherType.mpls:
      case EtherType.mplsMulticast:
        at = afterLabels(view, at, end);
        if (at >= end) return TRUNCATED;
        if (view.getUint8(at) >> 4 !== 0) return underRaw(view, at, end);
        // A pseudowire's control word, then Ethernet.
        at += 4 + 14;
        break;
      default:
        if (type > MAX_8023_LENGTH || at + 8 > end || view.getUint32(at) !== SNAP_PREFIX) return NOT_IP;
        at += 8;
    }
    if (at <= end) type = view.getUint16(at - 2);
  }
  return TRUNCATED;
}

function afterLabels(view: DataView, start: number, end: number): number {
  for (let at = start; at + 4 <= end; at += 4) {
    const bottomOfStack = view.getUint8(at + 2) & 1;
    if (bottomOfStack) return at + 4;
  }
  return end;
}

function underPpp(view: DataView, start: number, end: number): number {
  if (start + 4 > end) return TRUNCATED;
  const at = view.getUint16(start) === 0xff03 ? start + 2 : start;
  const compressed = view.getUint8(at) & 1;
  const protocol = compressed ? view.getUint8(at) : view.getUint16(at);
  return protocol === PPP_IPV4 || protocol === PPP_IPV6 ? at + 2 - compressed : NOT_IP;
}

function underRaw(view: DataView, at: number, end: number): number {
  if (at >= end) return TRUNCATED;
  const version = view.getUint8(at) >> 4;
  return version === 4 || version === 6 ? at : NOT_IP;
}

function underLoopback(view: DataView, at: number, end: number): number {
  if (at + 4 > end) return TRUNCATED;
  // The family is in the byte order of the machine that captured it.
  return IP_FAMILIES.includes(view.getUint8(at) | view.getUint8(at + 3)) ? at + 4 : NOT_IP;
}

function typedHeader(length: number, typeAt: number): LinkDecoder {
  return (view, at, end) =>
    at + length > end ? TRUNCATED : underEtherType(view, view.getUint16(at + typeAt), at + length, end);
}

const RAW = { name: "raw IP", decode: underRaw };
const LOOPBACK = { name: "loopback", decode: underLoopback };
const PPP = { name: "PPP", decode: underPpp };
const LINK_TYPES = new Map<number, { name: string; decode: LinkDecoder }>([
  [0, LOOPBACK],
  [ETHERNET, { name: "Ethernet", decode: underEthernet }],
  [9, PPP],
  [12, RAW],
  [14, RAW],
  [50, PPP],
  [101, RAW],
  [104, { name: "Cisco HDLC", decode: typedHeader(4, 2) }],
  [108, LOOPBACK],
  [113, { name: "Linux cooked", decode: typedHeader(16, 14) }],
  [228, RAW],
  [229, RAW],
  [276, { name: "Linux cooked v2", decode: typedHeader(20, 0) }],
]);

export function linkTypeName(linkType: number): string {
  return LINK_TYPES.get(linkType)?.name ?? `link type ${linkType}`;
}

export function underLink(view: DataView, linkType: number, at: number, end: number): number {
  if (linkType === ETHERNET) return underEthernet(view, at, end);
  return LINK_TYPES.get(linkType)?.decode(view, at, end) ?? UNKNOWN_LINK_TYPE;
}
