import { SECOND } from "../../../core/time.ts";
import type { Frame } from "../frame-sink.ts";

/** Wireshark's limit, which no frame of an ordinary link passes. */
const SNAP_LENGTH = 262_144;
const Block = { section: 0x0a0d0d0a, interface: 1, packet: 6 };

function words(...values: number[]): Buffer {
  const bytes = Buffer.allocUnsafe(4 * values.length);
  for (const [at, value] of values.entries()) bytes.writeUInt32LE(value >>> 0, 4 * at);
  return bytes;
}

function block(type: number, fields: number[], data: Uint8Array = new Uint8Array(0)): Uint8Array[] {
  const padding = Buffer.alloc(-data.length & 3);
  const length = 12 + 4 * fields.length + data.length + padding.length;
  return [words(type, length, ...fields), data, padding, words(length)];
}

/** Gathers frames as pcap or pcapng, with times in microseconds. */
export class CaptureWriter {
  frames = 0;
  /** Of the frames' own bytes. */
  bytes = 0;
  private readonly linkTypes: number[] = [];
  private readonly parts: Uint8Array[] = [];

  constructor(private readonly format: "pcap" | "pcapng") {}

  /** False if the frame was left out: a pcap file has only one link type. */
  add({ linkType, bytes, wireLength }: Frame, time: number): boolean {
    if (!this.linkTypes.includes(linkType) && !this.addLinkType(linkType)) return false;
    const [data, lengths] = [bytes.slice(), [bytes.length, Math.max(wireLength, bytes.length)]];
    if (this.format === "pcap") this.parts.push(words(time / SECOND, time % SECOND, ...lengths), data);
    else {
      const fields = [this.linkTypes.indexOf(linkType), time / 2 ** 32, time % 2 ** 32, ...lengths];
      this.parts.push(...block(Block.packet, fields, data));
    }
    this.frames++;
    this.bytes += bytes.length;
    return true;
  }

  /** What has been added since the last call. */
  take(): Buffer {
    return Buffer.concat(this.parts.splice(0));
  }

  private addLinkType(linkType: number): boolean {
    const isFirst = this.linkTypes.length === 0;
    if (this.format === "pcapng") {
      // The byte order, version 1.0, and a length that is not known.
      if (isFirst) this.parts.push(...block(Block.section, [0x1a2b3c4d, 1, -1, -1]));
      this.parts.push(...block(Block.interface, [linkType, 0]));
    } else if (isFirst) this.parts.push(words(0xa1b2c3d4, 2 | (4 << 16), 0, 0, SNAP_LENGTH, linkType));
    else return false;
    this.linkTypes.push(linkType);
    return true;
  }
}
