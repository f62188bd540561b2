import { formatAddress, parseAddress } from "../../src/core/address.ts";
import { CaptureParser } from "../../src/input/packets/capture-parser.ts";

export const START = 1_700_000_000e6;
const FLAGS = "FSRPAUEC";

/** Joins buffers, hex strings and arrays of bytes. */
export const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part, "hex")));
export const be16 = (...values) => bytes(...values.map((value) => [value >> 8, value]));
const be32 = (...values) => be16(...values.flatMap((value) => [value >>> 16, value & 0xffff]));

export function tcp(
  from,
  to,
  flags,
  { payload = 0, window = 1000, sequence = 0, acknowledgement = 0, header = 32 } = {},
) {
  const bits = [...flags].reduce((sum, flag) => sum | (1 << FLAGS.indexOf(flag)), 0);
  const fields = bytes(be16(from, to), be32(sequence, acknowledgement), be16((header << 10) | bits, window));
  return bytes(fields, Buffer.alloc(header - fields.length + payload));
}

export const udp = (from, to, payload = Buffer.alloc(10)) => bytes(be16(from, to, 8 + payload.length, 0), payload);
export const icmp = (type, code = 0, payload = Buffer.alloc(8)) => bytes([type, code], "000000000000", payload);

/** IPv4 or IPv6, by the addresses. */
export function ip(from, to, protocol, payload, { id = 1, fragment = 0, length = 20 + payload.length } = {}) {
  const [source, destination] = [from, to].map(parseAddress);
  if (from.includes(":"))
    return bytes("60000000", be16(payload.length), [protocol, 64], be32(...source, ...destination), payload);
  return bytes("4500", be16(length, id, fragment), [64, protocol, 0, 0], be32(source[3], destination[3]), payload);
}

export function ethernet(payload, type = payload[0] >> 4 === 6 ? 0x86dd : 0x0800) {
  return bytes("020000000001020000000002", be16(type), payload);
}

/** Frames are [microseconds after START, bytes]. */
export function pcap(frames, { linkType = 1, snapLength = 1e6, bigEndian = false, nanoseconds = false } = {}) {
  const words = (...values) => (bigEndian ? be32(...values) : be32(...values).swap32());
  const records = frames.flatMap(([offset, frame]) => {
    const [seconds, rest] = [Math.floor((START + offset) / 1e6), (START + offset) % 1e6];
    const kept = frame.subarray(0, snapLength);
    return [words(seconds, nanoseconds ? 1000 * rest + 999 : rest, kept.length, frame.length), kept];
  });
  const version = bigEndian ? 0x20004 : 0x40002;
  return Buffer.concat([words(nanoseconds ? 0xa1b23c4d : 0xa1b2c3d4, version, 0, 0, snapLength, linkType), ...records]);
}

/** `resolution` is the byte of pcapng's if_tsresol option. */
export function pcapng(frames, { resolution = 6, bigEndian = false } = {}) {
  const words = (...values) => (bigEndian ? be32(...values) : be32(...values).swap32());
  const halves = (...values) => (bigEndian ? be16(...values) : be16(...values).swap16());
  const block = (type, ...parts) => {
    const body = bytes(...parts);
    const length = 12 + 4 * Math.ceil(body.length / 4);
    return bytes(words(type, length), body, Buffer.alloc(length - 12 - body.length), words(length));
  };
  const perSecond = (resolution & 0x80 ? 2n : 10n) ** BigInt(resolution & 0x7f);
  return Buffer.concat([
    block(0x0a0d0d0a, words(0x1a2b3c4d), halves(1, 0), words(-1, -1)),
    block(1, halves(1, 0), words(0), halves(9, 1), [resolution, 0, 0, 0]),
    ...frames.map(([offset, frame]) => {
      const ticks = (BigInt(START + offset) * perSecond) / 1_000_000n;
      return block(6, words(0, Number(ticks >> 32n), Number(ticks & 0xffffffffn), frame.length, frame.length), frame);
    }),
  ]);
}

export function plainPacket({ addresses, bytes: _bytes, payloadOffset: _offset, ...fields }) {
  return { ...fields, source: formatAddress(addresses), destination: formatAddress(addresses, 4) };
}

/** Parses a capture in chunks of one size, through a buffer that is overwritten as the file reader's is. */
export function parse(file, chunkSize = file.length) {
  const [packets, notices] = [[], []];
  const parser = new CaptureParser((packet) => packets.push(plainPacket(packet)), {
    onNotice: (notice) => notices.push(notice),
  });
  const buffer = Buffer.alloc(chunkSize);
  for (let at = 0; at < file.length; at += chunkSize) parser.push(buffer.subarray(0, file.copy(buffer, 0, at)));
  return { packets, notices, summary: parser.end() };
}
