import type { SkipReason } from "../summary.ts";

/** Each function here returns the offset of the IP header that lies under a header, or one of these. */
export const TRUNCATED = -1;
export const NOT_IP = -2;
export const ARP = -3;
export const UNKNOWN_LINK_TYPE = -4;
export const ENCRYPTED = -5;
const REASONS: readonly SkipReason[] = ["truncated", "not-ip", "arp", "unknown-link-type", "encrypted"];

export function skipReasonOf(offset: number): SkipReason {
  return REASONS[-1 - offset];
}

export const EtherType = {
  ipv4: 0x0800,
  arp: 0x0806,
  ipv6: 0x86dd,
  vlan: 0x8100,
  providerVlan: 0x88a8,
  oldProviderVlan: 0x9100,
  vnTag: 0x8926,
  mpls: 0x8847,
  mplsMulticast: 0x8848,
  pppoeSession: 0x8864,
  ppp: 0x880b,
  bridgedEthernet: 0x6558,
} as const;
const MAX_8023_LENGTH = 1500;
export const SNAP_PREFIX = 0xaaaa0300;
const Ppp = { ipv4: 0x21, ipv6: 0x57, mpls: 0x281, mplsMulticast: 0x283 } as const;
const NO_TYPE = 0xffff;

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
        at += 6;
        type = EtherType.ppp;
        continue;
      case EtherType.ppp: {
        if (at + 4 > end) return TRUNCATED;
        if (view.getUint16(at) === 0xff03) at += 2;
        const compressed = view.getUint8(at) & 1;
        type = pppContent(compressed ? view.getUint8(at) : view.getUint16(at));
        at += 2 - compressed;
        continue;
      }
      case EtherType.vnTag:
        at += 6;
        break;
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

/** As an EtherType; `NO_TYPE` for any protocol that carries no IP. */
function pppContent(protocol: number): number {
  if (protocol === Ppp.ipv4 || protocol === Ppp.ipv6) return EtherType.ipv4;
  return protocol === Ppp.mpls || protocol === Ppp.mplsMulticast ? EtherType.mpls : NO_TYPE;
}

export function underRaw(view: DataView, at: number, end: number): number {
  if (at >= end) return TRUNCATED;
  const version = view.getUint8(at) >> 4;
  return version === 4 || version === 6 ? at : NOT_IP;
}
