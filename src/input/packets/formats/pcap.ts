import { SECOND } from "../../../core/time.ts";
import type { FrameSink } from "../frame-sink.ts";
import { MAX_RECORD_BYTES } from "../packet.ts";
import type { Container } from "./container.ts";

const FILE_HEADER_BYTES = 24;
const LINK_TYPE_AT = 20;
const VARIANTS = [
  { magic: 0xa1b2c3d4, ticksPerMicrosecond: 1, recordHeaderBytes: 16 },
  { magic: 0xa1b23c4d, ticksPerMicrosecond: 1000, recordHeaderBytes: 16 },
  // Written by some Linux-based routers.
  { magic: 0xa1b2cd34, ticksPerMicrosecond: 1, recordHeaderBytes: 24 },
];
const MAJOR_VERSION = 2;

type Layout = (typeof VARIANTS)[number] & { littleEndian: boolean };

const LAYOUTS: Layout[] = [true, false].flatMap((littleEndian) =>
  VARIANTS.map((variant) => ({ ...variant, littleEndian })),
);

function layoutAt(view: DataView, at: number): Layout | undefined {
  return LAYOUTS.find(({ magic, littleEndian }) => magic === view.getUint32(at, littleEndian));
}

/** The layout of the file that starts where a record should, as when captures are joined with cat. */
function nextFileAt(view: DataView, at: number): Layout | undefined {
  const layout = layoutAt(view, at);
  return layout && view.getUint16(at + 4, layout.littleEndian) === MAJOR_VERSION ? layout : undefined;
}

export class Pcap implements Container {
  readonly format = "pcap";
  needed = FILE_HEADER_BYTES;
  fault: string | undefined;
  opened = false;
  private atFileHeader = true;
  private linkType = 0;

  private constructor(private layout: Layout) {}

  static recognise(head: DataView): Pcap | undefined {
    const layout = layoutAt(head, 0);
    return layout && new Pcap(layout);
  }

  read(view: DataView, start: number, sink: FrameSink): number {
    let at = this.atFileHeader ? start : this.readRecords(view, start, sink);
    while (this.atFileHeader && view.byteLength - at >= FILE_HEADER_BYTES) {
      // The upper bits describe a frame check sequence.
      this.linkType = view.getUint32(at + LINK_TYPE_AT, this.layout.littleEndian) & 0xffff;
      this.opened = true;
      this.atFileHeader = false;
      sink.noteLinkType(this.linkType);
      at = this.readRecords(view, at + FILE_HEADER_BYTES, sink);
    }
    return at;
  }

  private readRecords(view: DataView, start: number, sink: FrameSink): number {
    const { linkType } = this;
    const { littleEndian, recordHeaderBytes, ticksPerMicrosecond } = this.layout;
    const end = view.byteLength;
    let at = start;
    let needed = recordHeaderBytes;
    while (end - at >= needed) {
      const captured = view.getUint32(at + 8, littleEndian);
      // A file header has its unused time zone there.
      if (captured === 0 && this.meetsNextFile(view, at)) return at;
      needed += captured;
      if (needed > MAX_RECORD_BYTES || end - at < needed) break;
      const ticks = view.getUint32(at + 4, littleEndian);
      const microseconds = ticksPerMicrosecond === 1 ? ticks : Math.floor(ticks / ticksPerMicrosecond);
      sink.packet.time = view.getUint32(at, littleEndian) * SECOND + microseconds;
      if (sink.holdsBack()) break;
      sink.frame(linkType, at + recordHeaderBytes, captured, view.getInt32(at + 12, littleEndian));
      at += needed;
      needed = recordHeaderBytes;
    }
    this.needed = needed;
    if (needed > MAX_RECORD_BYTES) this.fault = `a record claims ${needed} bytes`;
    return at;
  }

  private meetsNextFile(view: DataView, at: number): boolean {
    const layout = nextFileAt(view, at);
    if (!layout) return false;
    this.layout = layout;
    this.atFileHeader = true;
    this.needed = FILE_HEADER_BYTES;
    return true;
  }
}
