import type { Packet } from "../../../input/packets/packet.ts";
import type { Sender } from "../analyzer.ts";
import { NO_BYTES } from "../bytes.ts";
import { Reassembly } from "./reassembly.ts";

/** An analyzer must make do with this much of a longer message. */
const LONGEST_UNREAD = 1 << 14;
const LEAST_BUFFER = 2048;

export interface SideReader {
  read(bytes: Uint8Array, at: number, end: number, from: Side): number;
  lose(length: number, from: Side): void;
  hold(bytes: number): void;
}

/** One side of a conversation. Its bytes are read where they lie, and copied only if a message is left incomplete. */
export class Side extends Reassembly implements Sender {
  isClient = false;
  isCut = false;
  missing = 0;
  /** How much more of the stream the reader has passed over. */
  private skipped = 0;
  private buffer = NO_BYTES;
  private unread = 0;

  constructor(private readonly reader: SideReader) {
    super();
  }

  addDatagram({ bytes, payloadOffset, payloadCaptured, payloadLength, time }: Packet): void {
    this.hasSpoken = this.isCut = true;
    this.time = time;
    this.missing = payloadLength - payloadCaptured;
    this.reader.read(bytes, payloadOffset, payloadOffset + payloadCaptured, this);
  }

  /** Offers the unread bytes again: to a new analyzer, or for the last time. */
  offerAgain(isLast: boolean): void {
    if (this.unread > 0) this.offer(this.buffer, 0, this.unread, 0, isLast);
  }

  protected hold(bytes: number): void {
    this.reader.hold(bytes);
  }

  protected deliver(bytes: Uint8Array, start: number, end: number, missing: number): void {
    const { skipped } = this;
    if (skipped >= end - start + missing) {
      this.skipped -= end - start + missing;
      return;
    }
    const at = Math.min(start + skipped, end);
    const lost = missing - (start + skipped - at);
    this.skipped = 0;
    if (this.unread === 0) this.offer(bytes, at, end, lost, lost > 0);
    else {
      this.keep(bytes, at, end);
      this.offer(this.buffer, 0, this.unread, lost, lost > 0);
    }
  }

  private offer(bytes: Uint8Array, start: number, end: number, missing: number, isLast: boolean): void {
    let at = start;
    this.missing = missing;
    this.isCut = isLast;
    while (at < end) {
      this.isCut = isLast || end - at >= LONGEST_UNREAD;
      const next = this.reader.read(bytes, at, end, this);
      if (next === at) break;
      at = next;
    }
    const rest = end + missing - at;
    if (rest > 0 && !this.isCut) {
      if (bytes !== this.buffer) this.keep(bytes, at, end);
      else if (at > 0) {
        bytes.copyWithin(0, at, end);
        this.unread = rest;
      }
      return;
    }
    if (this.unread > 0) {
      this.unread = 0;
      this.useBuffer(NO_BYTES);
    }
    if (rest > 0) this.reader.lose(rest, this);
    else this.skipped = 0 - rest;
  }

  private keep(bytes: Uint8Array, at: number, end: number): void {
    const size = this.unread + end - at;
    if (size > this.buffer.length) {
      const larger = new Uint8Array(Math.max(LEAST_BUFFER, size, 2 * this.unread));
      larger.set(this.buffer);
      this.useBuffer(larger);
    }
    this.buffer.set(bytes.subarray(at, end), this.unread);
    this.unread = size;
  }

  private useBuffer(buffer: Uint8Array<ArrayBuffer>): void {
    this.hold(buffer.length - this.buffer.length);
    this.buffer = buffer;
  }
}
