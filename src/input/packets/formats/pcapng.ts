import { SECOND } from "../../../core/time.ts";
import type { FrameSink } from "../frame-sink.ts";
import { MAX_RECORD_BYTES } from "../packet.ts";
import type { Container } from "./container.ts";

const Block = { section: 0x0a0d0d0a, interface: 1, obsoletePacket: 2, simplePacket: 3, enhancedPacket: 6 } as const;
const Option = { end: 0, timeResolution: 9, timeOffset: 14 } as const;
const BYTE_ORDER_MAGIC = 0x1a2b3c4d;
/** The type, and the length at each end. */
const EMPTY_BLOCK_BYTES = 12;
const PACKET_HEADER_BYTES = 20;
const MAX_INTERFACES = 65_536;
const WORD = 2 ** 32;

interface Interface {
  linkType: number;
  snapLength: number;
  ticksPerSecond: number;
  offsetSeconds: number;
}

/** Divides in two steps, since a 64-bit count of nanoseconds does not fit a double. */
function microsecondsOf(high: number, low: number, ticksPerSecond: number): number {
  if (ticksPerSecond === SECOND) return high * WORD + low;

  const divisor = ticksPerSecond / SECOND;
  if (!Number.isInteger(divisor))
    return Math.floor(((high * WORD) / ticksPerSecond) * SECOND + (low * SECOND) / ticksPerSecond);
  return Math.floor(high / divisor) * WORD + Math.floor(((high % divisor) * WORD + low) / divisor);
}

export class Pcapng implements Container {
  readonly format = "pcapng";
  needed = EMPTY_BLOCK_BYTES;
  fault: string | undefined;
  opened = false;
  private littleEndian = true;
  private interfaces: Interface[] = [];

  static recognise(head: DataView): Pcapng | undefined {
    const ordered = [true, false].some((littleEndian) => head.getUint32(8, littleEndian) === BYTE_ORDER_MAGIC);
    return ordered && head.getUint32(0) === Block.section ? new Pcapng() : undefined;
  }

  read(view: DataView, start: number, sink: FrameSink): number {
    const end = view.byteLength;
    let at = start;
    for (this.needed = EMPTY_BLOCK_BYTES; end - at >= EMPTY_BLOCK_BYTES; this.needed = EMPTY_BLOCK_BYTES) {
      const type = view.getInt32(at, this.littleEndian);
      if (type === Block.section) this.littleEndian = view.getUint32(at + 8, true) === BYTE_ORDER_MAGIC;
      const length = view.getUint32(at + 4, this.littleEndian);
      if (length < EMPTY_BLOCK_BYTES || length > MAX_RECORD_BYTES) {
        this.fault = `a block claims ${length} bytes`;
        break;
      }
      this.needed = length;
      if (end - at < length) break;
      if (view.getUint32(at + length - 4, this.littleEndian) !== length) this.fault = "a block's two lengths differ";
      else this.fault = this.readBlock(view, type, at + 8, at + length - 4, sink);
      if (this.fault !== undefined || sink.held) break;
      at += length;
    }
    return at;
  }

  /** Like the methods that it calls, returns what is wrong with the block, if anything. */
  private readBlock(view: DataView, type: number, body: number, end: number, sink: FrameSink): string | undefined {
    if (type === Block.enhancedPacket || type === Block.obsoletePacket) {
      return this.readPacket(view, type, body, end, sink);
    }
    if (type === Block.simplePacket) return this.readSimplePacket(view, body, end, sink);
    if (type === Block.interface) return this.readInterface(view, body, end, sink);
    if (type === Block.section) {
      this.interfaces = [];
      this.opened = true;
    }
    return undefined;
  }

  private readPacket(view: DataView, type: number, body: number, end: number, sink: FrameSink): string | undefined {
    const { littleEndian } = this;
    const room = end - body - PACKET_HEADER_BYTES;
    if (room < 0) return "a packet block is too short";
    const id = type === Block.enhancedPacket ? view.getUint32(body, littleEndian) : view.getUint16(body, littleEndian);
    if (id >= this.interfaces.length) return `a packet names interface ${id}, which is not described`;
    const captured = view.getUint32(body + 12, littleEndian);
    if (captured > room) return "a packet is longer than its block";
    const { linkType, ticksPerSecond, offsetSeconds } = this.interfaces[id];
    const high = view.getUint32(body + 4, littleEndian);
    const low = view.getUint32(body + 8, littleEndian);
    sink.packet.time = offsetSeconds * SECOND + microsecondsOf(high, low, ticksPerSecond);
    if (sink.holdsBack()) return undefined;
    sink.frame(linkType, body + PACKET_HEADER_BYTES, captured, view.getInt32(body + 16, littleEndian));
    return undefined;
  }

  private readSimplePacket(view: DataView, body: number, end: number, sink: FrameSink): string | undefined {
    if (end - body < 4 || this.interfaces.length === 0) return "a packet block is too short or has no interface";
    const { linkType, snapLength } = this.interfaces[0];
    const length = view.getUint32(body, this.littleEndian);
    sink.packet.time = Number.NaN;
    sink.frame(linkType, body + 4, Math.min(length, snapLength || length, end - body - 4), length | 0);
    return undefined;
  }

  private readInterface(view: DataView, body: number, end: number, sink: FrameSink): string | undefined {
    const { littleEndian } = this;
    if (end - body < 8) return "an interface block is too short";
    if (this.interfaces.length === MAX_INTERFACES) return `a section has over ${MAX_INTERFACES} interfaces`;
    const linkType = view.getUint16(body, littleEndian);
    const snapLength = view.getUint32(body + 4, littleEndian);
    const described = { linkType, snapLength, ticksPerSecond: SECOND, offsetSeconds: 0 };
    for (let at = body + 8; at + 4 <= end; ) {
      const code = view.getUint16(at, littleEndian);
      const length = view.getUint16(at + 2, littleEndian);
      if (code === Option.end || at + 4 + length > end) break;
      if (code === Option.timeResolution && length === 1) {
        const resolution = view.getUint8(at + 4);
        described.ticksPerSecond = (resolution & 0x80 ? 2 : 10) ** (resolution & 0x7f);
      }
      if (code === Option.timeOffset && length === 8) {
        described.offsetSeconds = Number(view.getBigInt64(at + 4, littleEndian));
      }
      at += 4 + ((length + 3) & ~3);
    }
    this.interfaces.push(described);
    sink.noteLinkType(linkType);
    return undefined;
  }
}
