import type { RunOptions } from "../core/run-options.ts";

/** A fault that may recur many times a second. The user hears when it starts and when it ends. */
export class RecurringFault {
  count = 0;
  present = false;

  /** `action` is like "write eve.json". */
  constructor(
    private readonly action: string,
    private readonly onNotice: RunOptions["onNotice"],
  ) {}

  failed(error: unknown): void {
    this.count++;
    if (!this.present) this.onNotice?.(`Cannot ${this.action} (${(error as Error).message}); detection goes on.`);
    this.present = true;
  }

  succeeded(): void {
    if (this.present) this.onNotice?.(`Able to ${this.action} again.`);
    this.present = false;
  }

  /** Gives whether `work` succeeded. */
  attempt(work: () => void): boolean {
    try {
      work();
    } catch (error) {
      this.failed(error);
      return false;
    }
    this.succeeded();
    return true;
  }
}
