import { ADDRESS_WORDS, IPV4_MARK } from "../../../core/address.ts";
import { DESTINATION, Fragment, type Packet, SOURCE } from "../packet.ts";
import type { SkipReason } from "../summary.ts";
import { FragmentMemory } from "./fragments.ts";
import { ARP } from "./link.ts";
import { decodeTransport } from "./transport.ts";
import { mayBeTunnel, underTunnel } from "./tunnel.ts";

const IPV4_HEADER_BYTES = 20;
const IPV6_HEADER_BYTES = 40;
const MORE_FRAGMENTS = 0x2000;
const FRAGMENT_OFFSET = 0x1fff;
const MAX_TUNNEL_DEPTH = 4;
const Extension = { hopByHop: 0, routing: 43, fragment: 44, authentication: 51, destination: 60 } as const;
const EXTENSIONS: readonly number[] = Object.values(Extension);

/** Fills one `Packet` from IP headers. Its methods return why they could not, or undefined when they did. */
export class IpDecoder {
  private readonly fragments = new FragmentMemory();
  private fragmentId = 0;

  constructor(private readonly packet: Packet) {}

  /** The frame was captured up to `end`, and on the wire went on to `wireEnd`. */
  decode(view: DataView, at: number, end: number, wireEnd: number): SkipReason | undefined {
    const skipped = this.decodeLayer(view, at, end, wireEnd);
    return skipped === undefined && mayBeTunnel(this.packet) ? this.enterTunnels(view, at, end, wireEnd) : skipped;
  }

  /** A tunnel packet with no readable IP packet inside stays as it is, so that a flood of them is still seen. */
  private enterTunnels(view: DataView, start: number, end: number, wireEnd: number): SkipReason | undefined {
    const { packet, fragments } = this;
    let outer = start;
    for (
      let depth = 0;
      depth < MAX_TUNNEL_DEPTH && packet.fragment !== Fragment.later && mayBeTunnel(packet);
      depth++
    ) {
      const inner = underTunnel(view, packet);
      if (inner < 0) return inner === ARP ? "arp" : undefined;
      const { payloadOffset, payloadCaptured, payloadLength, fragment } = packet;
      const { slot } = fragments;
      const innerEnd = payloadOffset + payloadLength;
      const skipped = this.decodeLayer(view, inner, payloadOffset + payloadCaptured, innerEnd);
      if (skipped === "tunnel-fragment") return skipped;
      const absent = inner + packet.ipLength - innerEnd;
      if (skipped || (absent > 0 && fragment === Fragment.none)) return this.decodeLayer(view, outer, end, wireEnd);
      // The first fragment holds the inner headers, which give the whole length.
      if (fragment === Fragment.first) fragments.expect(slot, Math.max(1, absent));
      outer = inner;
    }
    return undefined;
  }

  private decodeLayer(view: DataView, at: number, end: number, wireEnd: number): SkipReason | undefined {
    if (at + IPV4_HEADER_BYTES > end) return "truncated";
    const { packet } = this;
    const isIpv4 = view.getUint8(at) >> 4 === 4;
    const skipped = isIpv4 ? this.readIpv4(view, at, wireEnd) : this.readIpv6(view, at, end, wireEnd);
    if (skipped !== undefined) return skipped;
    const header = packet.ipHeaderLength;
    if (packet.ipLength < header) return "malformed";
    if (!decodeTransport(packet, view, at + header, packet.ipLength - header, end)) return "truncated";
    if (packet.fragment === Fragment.first) this.fragments.remember(packet, this.fragmentId);
    else if (packet.fragment === Fragment.later && !this.fragments.complete(packet, this.fragmentId))
      return "tunnel-fragment";
    return undefined;
  }

  private readIpv4(view: DataView, at: number, wireEnd: number): SkipReason | undefined {
    const { packet } = this;
    const { addresses } = packet;
    packet.ipHeaderLength = 4 * (view.getUint8(at) & 15);
    // Segmentation offload leaves the length for the network card to fill in.
    packet.ipLength = view.getUint16(at + 2) || wireEnd - at;
    packet.protocol = view.getUint8(at + 9);
    addresses[SOURCE] = addresses[SOURCE + 1] = addresses[DESTINATION] = addresses[DESTINATION + 1] = 0;
    addresses[SOURCE + 2] = addresses[DESTINATION + 2] = IPV4_MARK;
    addresses[SOURCE + 3] = view.getInt32(at + 12);
    addresses[DESTINATION + 3] = view.getInt32(at + 16);
    packet.identification = view.getInt32(at + 4);
    const fragment = packet.identification & 0xffff;
    packet.fragment = fragmentKind(fragment & FRAGMENT_OFFSET, fragment & MORE_FRAGMENTS);
    if (packet.fragment !== Fragment.none) this.fragmentId = (packet.protocol << 16) | view.getUint16(at + 4);
    return packet.ipHeaderLength < IPV4_HEADER_BYTES ? "malformed" : undefined;
  }

  private readIpv6(view: DataView, start: number, end: number, wireEnd: number): SkipReason | undefined {
    if (view.getUint8(start) >> 4 !== 6) return "malformed";
    if (start + IPV6_HEADER_BYTES > end) return "truncated";
    const { packet } = this;
    for (let word = 0; word < 2 * ADDRESS_WORDS; word++) packet.addresses[word] = view.getInt32(start + 8 + 4 * word);
    const payloadLength = view.getUint16(start + 4);
    packet.ipLength = payloadLength === 0 ? wireEnd - start : IPV6_HEADER_BYTES + payloadLength;
    packet.identification = 0;
    let next = view.getUint8(start + 6);
    let fragment: Fragment = Fragment.none;
    let at = start + IPV6_HEADER_BYTES;
    while (fragment !== Fragment.later && EXTENSIONS.includes(next)) {
      if (at + 8 > end) return "truncated";
      const size = view.getUint8(at + 1);
      if (next === Extension.fragment) {
        fragment = fragmentKind(view.getUint16(at + 2) >> 3, view.getUint8(at + 3) & 1);
        this.fragmentId = view.getInt32(at + 4);
        packet.identification = this.fragmentId ^ (view.getUint16(at + 2) << 16);
      }
      const length = next === Extension.fragment ? 8 : 8 + size * (next === Extension.authentication ? 4 : 8);
      next = view.getUint8(at);
      at += length;
    }
    packet.protocol = next;
    packet.fragment = fragment;
    packet.ipHeaderLength = at - start;
    return undefined;
  }
}

function fragmentKind(offset: number, more: number): Fragment {
  if (offset !== 0) return Fragment.later;
  return more === 0 ? Fragment.none : Fragment.first;
}
