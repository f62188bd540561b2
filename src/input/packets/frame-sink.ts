import { IpDecoder } from "./decode/ip.ts";
import { skipReasonOf } from "./decode/link.ts";
import { linkTypeName, underLink } from "./decode/link-types.ts";
import { MAX_RECORD_BYTES, Packet } from "./packet.ts";
import type { CaptureSummary, SkipReason } from "./summary.ts";
import { viewOf } from "./view-of.ts";

/** Later times, from the year 2255 on, lose microseconds in a double. */
const LATEST_TIME = Number.MAX_SAFE_INTEGER;

interface Views {
  readonly bytes: Uint8Array;
  readonly view: DataView;
}

/** A frame as it was captured. Its bytes are valid only during the call that gives it. */
export interface Frame {
  readonly linkType: number;
  readonly bytes: Uint8Array;
  readonly wireLength: number;
}

/** Turns each frame that a container finds into a packet or a counted skip. */
export class FrameSink {
  /** The container sets its time before each call of `frame`. */
  readonly packet = new Packet();
  /** Containers stop before the first record that is later than this. */
  until = Number.POSITIVE_INFINITY;
  /** Set by `holdsBack`. */
  held = false;
  incompleteFiles = 0;
  private files = 0;
  private readonly formats = new Set<string>();
  private readonly ip = new IpDecoder(this.packet);
  private view = viewOf(this.packet.bytes);
  /** Files that are merged take turns packet by packet, each with its own chunk. */
  private readonly views = new WeakMap<Uint8Array, Views>();
  private readonly linkTypes = new Set<string>();
  private readonly skipped: CaptureSummary["skipped"] = {};
  private packets = 0;
  private bytes = 0;
  private untimed = 0;
  private lastTime = 0;
  private start = Number.POSITIVE_INFINITY;
  private end = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly onPacket: (packet: Packet) => void,
    private readonly onFrame?: (packet: Packet, frame: Frame) => void,
  ) {}

  /** Sets the bytes that the offsets of the next frames refer to. */
  lookAt(bytes: Uint8Array): DataView {
    let views = this.views.get(bytes);
    if (!views) {
      // Always a plain array, never a Buffer, so that code reading it meets one shape.
      views = { bytes: new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length), view: viewOf(bytes) };
      this.views.set(bytes, views);
    }
    this.packet.bytes = views.bytes;
    this.view = views.view;
    return this.view;
  }

  /** Whether the container must stop before the record whose time it has just set. */
  holdsBack(): boolean {
    this.held = this.packet.time > this.until && this.packet.time <= LATEST_TIME;
    return this.held;
  }

  noteFile(format: string): void {
    this.files++;
    this.formats.add(format);
  }

  noteLinkType(linkType: number): void {
    this.linkTypes.add(linkTypeName(linkType));
  }

  frame(linkType: number, at: number, captured: number, wireLength: number): void {
    const { packet, view } = this;
    const end = at + captured;
    const wireEnd = wireLength > captured && wireLength < MAX_RECORD_BYTES ? at + wireLength : end;
    const ip = underLink(view, linkType, at, end);
    const skipped = ip < 0 ? skipReasonOf(ip) : this.ip.decode(view, ip, end, wireEnd);
    if (skipped !== undefined) {
      this.skip(skipped);
      return;
    }
    if (!(packet.time >= 0 && packet.time <= LATEST_TIME)) {
      packet.time = this.lastTime;
      this.untimed++;
    }
    const { time } = packet;
    this.lastTime = time;
    this.packets++;
    this.bytes += packet.ipLength;
    if (time < this.start) this.start = time;
    if (time > this.end) this.end = time;
    this.onFrame?.(packet, { linkType, bytes: packet.bytes.subarray(at, end), wireLength: wireEnd - at });
    this.onPacket(packet);
  }

  private skip(reason: SkipReason): void {
    this.skipped[reason] = (this.skipped[reason] ?? 0) + 1;
  }

  get summary(): CaptureSummary {
    const { files, incompleteFiles, packets, bytes, untimed, start, end } = this;
    return {
      files,
      incompleteFiles,
      frames: Object.values(this.skipped).reduce((sum, count) => sum + count, packets),
      packets,
      bytes,
      skipped: { ...this.skipped },
      untimed,
      ...(packets > 0 && { start, end }),
      linkTypes: [...this.linkTypes],
      formats: [...this.formats],
    };
  }
}
