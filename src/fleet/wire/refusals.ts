import { printable } from "../../core/printable.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { RefusedMessage } from "./envelope.ts";

const NOTICE_EVERY_MS = 60_000;

/** A bad message is counted and passed over, so that it cannot hold up those behind it. */
export class Refusals {
  count = 0;
  private toldAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly onNotice: RunOptions["onNotice"]) {}

  /** What `read` gives, or undefined if it refuses its message. */
  attempt<Result>(read: () => Result): Result | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof RefusedMessage)) throw error;
      this.count++;
      if (performance.now() - this.toldAt < NOTICE_EVERY_MS) return undefined;
      this.toldAt = performance.now();
      this.onNotice?.(`Refused a fleet message: ${printable(error.message)}.`);
      return undefined;
    }
  }
}
