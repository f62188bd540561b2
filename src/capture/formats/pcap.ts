import type { FrameSink } from "../frame-sink.ts";
import { type Container, MAX_RECORD_BYTES } from "./container.ts";

const FILE_HEADER_BYTES = 24;
const LINK_TYPE_AT = 20;
const VARIANTS = [
  { magic: 0xa1b2c3d4, ticksPerMicrosecond: 1, recordHeaderBytes: 16 },
  { magic: 0xa1b23c4d, ticksPerMicrosecond: 1000, recordHeaderBytes: 16 },
  // Written by some Linux-based routers.
  { magic: 0xa1b2cd34, ticksPerMicrosecond: 1, recordHeaderBytes: 24 },
];

export class Pcap implements Container {
  readonly format = "pcap";
  needed = FILE_HEADER_BYTES;
  fault: string | undefined;
  opened = false;
  private linkType = 0;

  private constructor(
    private readonly variant: (typeof VARIANTS)[number],
    private readonly littleEndian: boolean,
  ) {}

  static recognise(head: DataView): Pcap | undefined {
    for (const littleEndian of [true, false]) {
      const variant = VARIANTS.find(({ magic }) => magic === head.getUint32(0, littleEndian));
      if (variant) return new Pcap(variant, littleEndian);
    }
    return undefined;
  }

  read(view: DataView, start: number, sink: FrameSink): number {
    if (this.opened) return this.readRecords(view, start, sink);
    if (view.byteLength - start < FILE_HEADER_BYTES) return start;
    // The upper bits describe a frame check sequence.
    this.linkType = view.getUint32(start + LINK_TYPE_AT, this.littleEndian) & 0xffff;
    this.opened = true;
    sink.noteLinkType(this.linkType);
    return this.readRecords(view, start + FILE_HEADER_BYTES, sink);
  }

  private readRecords(view: DataView, start: number, sink: FrameSink): number {
    const { littleEndian, linkType } = this;
    const { recordHeaderBytes, ticksPerMicrosecond } = this.variant;
    const end = view.byteLength;
    let at = start;
    let needed = recordHeaderBytes;
    while (end - at >= needed) {
      const captured = view.getUint32(at + 8, littleEndian);
      needed += captured;
      if (needed > MAX_RECORD_BYTES || end - at < needed) break;
      const ticks = view.getUint32(at + 4, littleEndian);
      const microseconds = ticksPerMicrosecond === 1 ? ticks : Math.floor(ticks / ticksPerMicrosecond);
      sink.packet.time = view.getUint32(at, littleEndian) * 1e6 + microseconds;
      if (sink.holdsBack()) break;
      sink.frame(linkType, at + recordHeaderBytes, captured, view.getInt32(at + 12, littleEndian));
      at += needed;
      needed = recordHeaderBytes;
    }
    this.needed = needed;
    if (needed > MAX_RECORD_BYTES) this.fault = `a record claims ${needed} bytes`;
    return at;
  }
}
