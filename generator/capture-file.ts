import { Protocol } from "weir-ids";
import type { SentPacket } from "./scene.ts";

const FILE_HEADER = Buffer.from("d4c3b2a10200040000000000000000000000040001000000", "hex");
const ETHERNET = Buffer.from("020000000001020000000002", "hex");
const RECORD_HEADER = 16;
const IP_AT = 14;
const LARGEST_RECORD = 160;
const IPV6_FRAGMENT = 44;
const DEFAULT_START = 1_767_225_600;

export interface CaptureOptions {
  /** The scene's time zero, in seconds since 1970. */
  start?: number;
  /** Keeps only headers, as a short snap length does. Otherwise the first 48 bytes of each payload are kept. */
  headersOnly?: boolean;
  wholePayloads?: boolean;
}

function transportLength({ protocol, fragment }: SentPacket): number {
  return fragment?.offset ? 0 : protocol === Protocol.tcp ? 20 : 8;
}

function writeIpv4(out: Buffer, at: number, packet: SentPacket): number {
  const { fragment } = packet;
  out[at] = 0x45;
  out.writeUInt16BE(20 + transportLength(packet) + packet.size, at + 2);
  if (fragment) out.writeUInt32BE(fragment.id * 65_536 + (fragment.more ? 0x2000 : 0) + fragment.offset / 8, at + 4);
  out[at + 8] = 64;
  out[at + 9] = packet.protocol;
  out.set(packet.from.host, at + 12);
  out.set(packet.to.host, at + 16);
  return at + 20;
}

function writeIpv6(out: Buffer, at: number, packet: SentPacket): number {
  const { fragment } = packet;
  out[at] = 0x60;
  out.writeUInt16BE((fragment ? 8 : 0) + transportLength(packet) + packet.size, at + 4);
  out[at + 6] = fragment ? IPV6_FRAGMENT : packet.protocol;
  out[at + 7] = 64;
  out.set(packet.from.host, at + 8);
  out.set(packet.to.host, at + 24);
  if (!fragment) return at + 40;
  out[at + 40] = packet.protocol;
  out.writeUInt16BE(fragment.offset + Number(fragment.more), at + 42);
  out.writeUInt32BE(fragment.id, at + 44);
  return at + 48;
}

/** Writes the IP and transport headers, with no checksums, and returns where the payload starts. */
function writeHeaders(out: Buffer, start: number, packet: SentPacket): number {
  const at = (packet.from.host.length === 4 ? writeIpv4 : writeIpv6)(out, start, packet);
  if (packet.fragment?.offset) return at;
  if (packet.protocol !== Protocol.tcp && packet.protocol !== Protocol.udp) {
    out[at] = packet.flags;
    return at + 8;
  }
  out.writeUInt16BE(packet.from.port, at);
  out.writeUInt16BE(packet.to.port, at + 2);
  if (packet.protocol === Protocol.udp) return out.writeUInt16BE(8 + packet.size, at + 4) + 2;
  out.writeInt32BE(packet.sequence ?? 0, at + 4);
  out.writeInt32BE(packet.acknowledgement ?? 0, at + 8);
  out.writeInt32BE(0x5000_faf0 | (packet.flags << 16), at + 12);
  return at + 20;
}

/** The packets, in time order, as the bytes of a pcap file. */
export function toCapture(packets: readonly SentPacket[], options: CaptureOptions = {}): Buffer {
  const payloads = options.wholePayloads ? packets.reduce((sum, { size }) => sum + size, 0) : 0;
  const out = Buffer.alloc(FILE_HEADER.length + (packets.length + 1) * LARGEST_RECORD + payloads);
  let at = FILE_HEADER.copy(out);
  for (const packet of packets.toSorted((a, b) => a.time - b.time)) {
    const frame = at + RECORD_HEADER;
    out.set(ETHERNET, frame);
    out.writeUInt16BE(packet.from.host.length === 4 ? 0x0800 : 0x86dd, frame + ETHERNET.length);
    const payload = writeHeaders(out, frame + IP_AT, packet);
    const kept = options.wholePayloads ? packet.size : Math.min(packet.size, options.headersOnly ? 0 : 48);
    if (packet.text) out.write(packet.text, payload, kept, "latin1");
    if (packet.quoted && kept > 0)
      out.fill(0, payload + kept, Math.max(payload + kept, writeHeaders(out, payload, packet.quoted)));

    const microseconds = Math.round(((options.start ?? DEFAULT_START) + packet.time) * 1e6);
    out.writeUInt32LE(Math.floor(microseconds / 1e6), at);
    out.writeUInt32LE(microseconds % 1e6, at + 4);
    out.writeUInt32LE(payload - frame + kept, at + 8);
    out.writeUInt32LE(payload - frame + packet.size, at + 12);
    at = payload + kept;
  }
  return out.subarray(0, at);
}
