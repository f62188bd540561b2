import { SECOND } from "../core/time.ts";
import { copyPacket, type Packet } from "../input/packets/packet.ts";
import { LONGEST_WINDOW, TICK } from "./windows/window-lengths.ts";

/** A packet this little behind the current tick is merely out of order, and joins it. */
export const REORDERING = SECOND;

export interface ClockListener {
  /** Time has left the current tick, forwards or back. */
  onTick(time: number): void;
  onPacket(packet: Packet): void;
}

/** The traffic's own time, which every timer follows, so that a file and a live link give one result. */
export class Clock {
  /** Of the current tick; NaN before any traffic. */
  start = Number.NaN;
  /** A packet far from the current tick. The next one tells whether time has jumped or its stamp is wrong. */
  private doubted?: Packet;

  constructor(private readonly listener: ClockListener) {}

  addPacket(packet: Packet): void {
    if (this.doubted !== undefined || !this.isNear(packet.time)) this.addAcrossJump(packet);
    else this.pass(packet);
  }

  /** For time that comes without a packet. */
  advanceTo(time: number): void {
    this.release();
    this.reach(time);
  }

  /** Takes a doubted packet at its word. */
  release(): void {
    const { doubted } = this;
    this.doubted = undefined;
    if (doubted) this.pass(doubted);
  }

  private isNear(time: number): boolean {
    return !(Math.abs(time - this.start) > LONGEST_WINDOW);
  }

  private addAcrossJump(packet: Packet): void {
    if (!this.doubted) {
      this.doubted = copyPacket(packet);
      return;
    }
    if (this.isNear(packet.time)) this.doubted.time = packet.time;
    this.release();
    this.addPacket(packet);
  }

  private pass(packet: Packet): void {
    this.reach(packet.time);
    this.listener.onPacket(packet);
  }

  private reach(time: number): void {
    if (time < this.start + TICK && time >= this.start - REORDERING) return;
    this.start = Math.floor(time / TICK) * TICK;
    this.listener.onTick(time);
  }
}
