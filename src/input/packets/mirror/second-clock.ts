import { SECOND } from "../../../core/time.ts";
import type { Packet } from "../packet.ts";

/** A smaller step is mere disorder. */
const LEAST_STEP = SECOND;
const MOST_DISORDER = 5 * SECOND;
/** So many steps of one size, forth and back in turn, show two clocks. Captures that are joined step only one way. */
const PROOF = 12;
/** The share of their size by which those steps may differ. Answers that are stored late are never so regular. */
const TOLERANCE = 0.02;
/** When only one clock has been heard for this long, the other has gone or has been set right. */
const FORGOTTEN = 300 * SECOND;

/** Finds packets of two clocks that take turns in one capture, and moves those of the later to the time of the earlier. */
export class SecondClock {
  realigned = 0;
  /** How far the later clock is ahead; 0 while there is only one. */
  private lead = 0;
  private stamped = Number.NaN;
  private lastStep = 0;
  private firstSize = 0;
  private steps = 0;
  private now = Number.NaN;
  private bothHeard = Number.NaN;

  align(packet: Packet): void {
    const step = packet.time - this.stamped;
    this.stamped = packet.time;
    if (Math.abs(step) > LEAST_STEP) this.noteStep(step);
    if (this.lead > 0) this.shift(packet);
  }

  private noteStep(step: number): void {
    const { lastStep, stamped } = this;
    const size = Math.abs(step);
    const undoesLast =
      step * lastStep < 0 && Math.abs(size - this.firstSize) < Math.min(TOLERANCE * size, MOST_DISORDER);
    this.steps = undoesLast ? this.steps + 1 : 1;
    if (!undoesLast) this.firstSize = size;
    this.lastStep = step;
    if (this.steps < PROOF || step > 0) return;
    // A step back falls short of the lead by the time between its two packets, so the largest is the nearest.
    const isKnown = Math.abs(size - this.lead) < MOST_DISORDER;
    this.lead = isKnown ? Math.max(this.lead, size) : size;
    this.now = this.bothHeard = stamped;
  }

  private shift(packet: Packet): void {
    const shifted = packet.time - this.lead;
    if (shifted >= this.now - Math.min(this.lead / 2, MOST_DISORDER)) {
      packet.time = Math.max(shifted, this.now);
      this.realigned++;
    }
    this.now = packet.time;
    if (Math.abs(this.now - this.bothHeard) > FORGOTTEN) this.lead = 0;
  }
}
