import { type Packet, TcpFlag } from "../../../input/packets/packet.ts";
import { NO_BYTES } from "../bytes.ts";

/** The most that waits behind a hole. Each segment is charged for its object too. */
const MOST_HELD = 1 << 16;
const SEGMENT_COST = 256;

interface Segment {
  readonly sequence: number;
  readonly bytes: Uint8Array;
  /** On the wire. */
  readonly length: number;
  readonly time: number;
  readonly isPushed: boolean;
}

/** The sequence number of a packet's first byte of payload. */
export function firstSequence({ tcpSequence, tcpFlags }: Packet): number {
  return tcpFlags & TcpFlag.syn ? (tcpSequence + 1) | 0 : tcpSequence;
}

/**
 * Puts one side's TCP segments in order, and gives each byte once: the first copy that was seen. A hole is given up only
 * when the other side acknowledges what lies behind it, so a stray segment cannot lead the reader away from the stream.
 */
export abstract class Reassembly {
  time = Number.NaN;
  isPushed = true;
  /** The sequence number of the next byte to give. */
  next = 0;
  /** Whether a segment has come. Until then, `next` is at best what the handshake or the other side expects. */
  hasSpoken = false;
  private isExpected = false;
  private acknowledged = 0;
  /** In order of sequence. */
  private held?: Segment[];
  private heldBytes = 0;

  /** Takes the next bytes. `missing` more follow them that were not captured. */
  protected abstract deliver(bytes: Uint8Array, at: number, end: number, missing: number): void;
  protected abstract hold(bytes: number): void;

  get hasHole(): boolean {
    return this.held !== undefined;
  }

  expect(sequence: number): void {
    this.next = this.acknowledged = sequence;
    this.isExpected = true;
  }

  /** With `isOneWay` no acknowledgement will come, so a hole is given up when there is no room to wait. */
  add(packet: Packet, isOneWay: boolean): void {
    const sequence = firstSequence(packet);
    if (!this.hasSpoken) {
      if (!this.isExpected || (sequence - this.next) >>> 0 > MOST_HELD) this.expect(sequence);
      this.hasSpoken = true;
    }
    if (((sequence - this.next) | 0) > 0) {
      if (((this.acknowledged - sequence) | 0) < 0) {
        if (this.wait(packet, sequence) || !isOneWay) return;
      }
      this.passTo(sequence);
    }
    this.time = packet.time;
    this.isPushed = (packet.tcpFlags & TcpFlag.psh) !== 0;
    const at = packet.payloadOffset;
    this.give(sequence, packet.bytes, at, at + packet.payloadCaptured, packet.payloadLength);
    if (this.held) this.passTo(this.next);
  }

  /** The other side has all before `sequence`, so what the capture lacks of that will not be sent again. */
  acknowledge(sequence: number): void {
    if (!this.hasSpoken && !this.isExpected) this.expect(sequence);
    this.acknowledged = sequence;
    while (this.held && ((sequence - this.held[0].sequence) | 0) >= 0) this.passTo(this.held[0].sequence);
  }

  /** Gives up every hole. */
  flush(): void {
    while (this.held) this.passTo(this.held[0].sequence);
  }

  private give(sequence: number, bytes: Uint8Array, at: number, end: number, length: number): void {
    const repeated = (this.next - sequence) | 0;
    if (repeated >= length) return;
    this.next = (sequence + length) | 0;
    const from = Math.min(at + repeated, end);
    this.deliver(bytes, from, end, length - repeated - (end - from));
  }

  /** Gives all up to `sequence`, holes included, and whatever then follows without one. */
  private passTo(sequence: number): void {
    for (;;) {
      const first = this.held?.[0];
      if (first && ((first.sequence - this.next) | 0) <= 0) {
        this.giveHeld(first);
        continue;
      }
      const lost = ((first && ((first.sequence - sequence) | 0) < 0 ? first.sequence : sequence) - this.next) | 0;
      if (lost <= 0) return;
      this.isPushed = true;
      this.give(this.next, NO_BYTES, 0, 0, lost);
    }
  }

  private giveHeld({ sequence, bytes, length, time, isPushed }: Segment): void {
    if (this.held?.length === 1) this.held = undefined;
    else this.held?.shift();
    this.charge(-bytes.length - SEGMENT_COST);
    if (!(this.time > time)) this.time = time;
    this.isPushed = isPushed;
    this.give(sequence, bytes, 0, bytes.length, length);
  }

  /** Keeps a copy of a segment that came early. False if there is no room. */
  private wait(packet: Packet, sequence: number): boolean {
    const { payloadOffset: at, payloadCaptured, payloadLength: length, time } = packet;
    if (this.heldBytes >= MOST_HELD) return false;
    this.held ??= [];
    const before = this.held.findLastIndex((segment) => ((sequence - segment.sequence) | 0) >= 0);
    if (before >= 0 && this.held[before].sequence === sequence && this.held[before].length >= length) return true;
    const bytes = new Uint8Array(packet.bytes.subarray(at, at + payloadCaptured));
    this.held.splice(before + 1, 0, { sequence, bytes, length, time, isPushed: (packet.tcpFlags & TcpFlag.psh) !== 0 });
    this.charge(payloadCaptured + SEGMENT_COST);
    return true;
  }

  private charge(bytes: number): void {
    this.heldBytes += bytes;
    this.hold(bytes);
  }
}
