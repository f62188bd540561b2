import { SECOND } from "../../core/time.ts";

/** New records a second. Real scanners of one target or one site need far fewer, and a forger invents far more. */
const MOST = { forTarget: 50, inAll: 2000 };
const CELLS = 1 << 12;

/** Limits how fast sources that may be forged get records. A flood on one host uses up only that host's share. */
export class Admission {
  private readonly admitted = new Int32Array(CELLS);
  private total = 0;
  private second = Number.NEGATIVE_INFINITY;

  /** `target` is a hash of its address. */
  admits(target: number, time: number): boolean {
    const second = Math.floor(time / SECOND);
    // Conversations end out of order by up to their timeouts.
    if (second > this.second || second < this.second - 60) {
      if (this.total > 0) this.admitted.fill(0);
      this.total = 0;
      this.second = second;
    }
    return this.admitted[target & (CELLS - 1)]++ < MOST.forTarget && this.total++ < MOST.inAll;
  }
}
