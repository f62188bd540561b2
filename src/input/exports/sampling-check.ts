import { formatCount } from "../../core/format-count.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { MOST_SAMPLING } from "../records/record-outlet.ts";

const TWO_BYTES = 2 ** 16;

/** Decides on the rate of a NetFlow v9 or IPFIX record, given what its exporter states. */
export class SamplingCheck {
  private told = false;

  /** `given` is the user's rate, if there is one. */
  constructor(
    private readonly given: number | undefined,
    private readonly onNotice: RunOptions["onNotice"],
  ) {}

  rateFor(stated: number, exporter: string): number {
    if (!stated) return this.given ?? 1;
    // Any usual rate, with its four bytes reversed, ends in two zero bytes.
    const isReversed = stated > TWO_BYTES && stated < 2 ** 32 && stated % TWO_BYTES === 0;
    if (!isReversed && stated >= 1 && stated <= MOST_SAMPLING) return stated;
    const rate = this.given ?? (isReversed ? (stated >>> 24) | ((stated >>> 8) & 0xff00) : 1);
    if (!this.told) {
      const cause = isReversed ? "has its bytes reversed, as some MikroTik releases send it" : "cannot be right";
      this.onNotice?.(
        `${exporter} states a sampling rate of ${formatCount(stated)}, which ${cause}. ` +
          `Taking one packet in ${formatCount(rate)}${this.given ? ", as --sampling says" : "; --sampling overrides that"}.`,
      );
    }
    this.told = true;
    return rate;
  }
}
