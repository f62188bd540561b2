import {
  ENCRYPTED,
  EtherType,
  NOT_IP,
  SNAP_PREFIX,
  TRUNCATED,
  UNKNOWN_LINK_TYPE,
  underEthernet,
  underEtherType,
  underRaw,
} from "./link.ts";

const ETHERNET = 1;
/** AF_INET, then AF_INET6 as Linux, Windows, NetBSD, FreeBSD and macOS number it. */
const IP_FAMILIES = [2, 10, 23, 24, 28, 30];
const NFLOG_PAYLOAD = 9;
/** Bits of 802.11's frame control field. */
const Wireless = { kind: 0x4c00, data: 0x0800, qos: 0x8000, bridged: 0x03, encrypted: 0x40, ordered: 0x80 } as const;

type LinkDecoder = (view: DataView, at: number, end: number) => number;

interface LinkType {
  readonly name: string;
  readonly decode: LinkDecoder;
  /** Its header names another link type. */
  readonly wraps?: boolean;
}

const wholeWords = (bytes: number): number => (bytes + 3) & ~3;

function underLoopback(view: DataView, at: number, end: number): number {
  if (at + 4 > end) return TRUNCATED;
  // The family is in the byte order of the machine that captured it.
  return IP_FAMILIES.includes(view.getUint8(at) | view.getUint8(at + 3)) ? at + 4 : NOT_IP;
}

function underNflog(view: DataView, start: number, end: number): number {
  for (let at = start + 4; at + 4 <= end; ) {
    // Attributes are in the byte order of the machine that logged them, and every type is below 64.
    const littleEndian = (view.getUint8(at + 3) & 0x3f) === 0;
    if (view.getUint16(at + 2, littleEndian) === NFLOG_PAYLOAD) return underRaw(view, at + 4, end);
    at += Math.max(4, wholeWords(view.getUint16(at, littleEndian)));
  }
  return TRUNCATED;
}

function underPflog(view: DataView, at: number, end: number): number {
  return at < end ? underRaw(view, at + wholeWords(view.getUint8(at)), end) : TRUNCATED;
}

function underWireless(view: DataView, at: number, end: number): number {
  if (at + 2 > end) return TRUNCATED;
  const control = view.getUint16(at);
  if ((control & Wireless.kind) !== Wireless.data) return NOT_IP;
  if (control & Wireless.encrypted) return ENCRYPTED;
  let header = (control & Wireless.bridged) === Wireless.bridged ? 30 : 24;
  if (control & Wireless.qos) header += control & Wireless.ordered ? 6 : 2;
  if (at + header + 8 > end) return TRUNCATED;
  // Some drivers pad the header.
  if (view.getUint32(at + header) !== SNAP_PREFIX) header = wholeWords(header);
  return underEtherType(view, 0, at + header, end);
}

function underRadiotap(view: DataView, at: number, end: number): number {
  return at + 4 > end ? TRUNCATED : underWireless(view, at + view.getUint16(at + 2, true), end);
}

function typedHeader(length: number, typeAt: number): LinkDecoder {
  return (view, at, end) =>
    at + length > end ? TRUNCATED : underEtherType(view, view.getUint16(at + typeAt), at + length, end);
}

/** A little-endian header that gives its own length and the link type of what follows. */
function wrapper(name: string, lengthAt: number, linkTypeAt: number): LinkType {
  const decode: LinkDecoder = (view, at, end) => {
    if (at + linkTypeAt + 4 > end) return TRUNCATED;
    const inner = LINK_TYPES.get(view.getUint32(at + linkTypeAt, true));
    return inner && !inner.wraps
      ? inner.decode(view, at + view.getUint16(at + lengthAt, true), end)
      : UNKNOWN_LINK_TYPE;
  };
  return { name, decode, wraps: true };
}

const RAW = { name: "raw IP", decode: underRaw };
const LOOPBACK = { name: "loopback", decode: underLoopback };
const PPP: LinkType = { name: "PPP", decode: (view, at, end) => underEtherType(view, EtherType.ppp, at, end) };
const PKTAP = wrapper("PKTAP", 0, 8);
const LINK_TYPES: ReadonlyMap<number, LinkType> = new Map([
  [0, LOOPBACK],
  [ETHERNET, { name: "Ethernet", decode: underEthernet }],
  [9, PPP],
  [12, RAW],
  [14, RAW],
  [50, PPP],
  [101, RAW],
  [104, { name: "Cisco HDLC", decode: typedHeader(4, 2) }],
  [105, { name: "802.11", decode: underWireless }],
  [108, LOOPBACK],
  [113, { name: "Linux cooked", decode: typedHeader(16, 14) }],
  [117, { name: "PFLOG", decode: underPflog }],
  [127, { name: "802.11 with radiotap", decode: underRadiotap }],
  // Apple's own tcpdump writes this private number.
  [149, PKTAP],
  [192, wrapper("PPI", 2, 4)],
  [228, RAW],
  [229, RAW],
  [239, { name: "NFLOG", decode: underNflog }],
  [258, PKTAP],
  [276, { name: "Linux cooked v2", decode: typedHeader(20, 0) }],
]);

export function linkTypeName(linkType: number): string {
  return LINK_TYPES.get(linkType)?.name ?? `link type ${linkType}`;
}

/** The offset of the frame's IP header, or a negative number for `skipReasonOf`. */
export function underLink(view: DataView, linkType: number, at: number, end: number): number {
  if (linkType === ETHERNET) return underEthernet(view, at, end);
  return LINK_TYPES.get(linkType)?.decode(view, at, end) ?? UNKNOWN_LINK_TYPE;
}
