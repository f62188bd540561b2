import { setTimeout as sleep } from "node:timers/promises";
import type { RecurringFault } from "../recurring-fault.ts";

export interface OutboxLimits {
  readonly queue: number;
  readonly attempts: number;
  /** Doubles after each attempt. */
  readonly firstRetryMs: number;
  readonly requestMs: number;
  /** How long `close` waits while nothing is being delivered. */
  readonly closeMs: number;
  /** How much longer it waits, between two deliveries, because the receiver has asked for a pause. */
  readonly closePauseMs: number;
}

const LIMITS: OutboxLimits = {
  queue: 1000,
  attempts: 5,
  firstRetryMs: 1000,
  requestMs: 5000,
  closeMs: 5000,
  closePauseMs: 60_000,
};
const LONGEST_PAUSE_MS = 3_600_000;

/** What came of one attempt. */
export interface Receipt {
  /** Absent if the message was taken. */
  readonly fault?: string;
  /** Another attempt would fare no better. */
  readonly final?: boolean;
  /** The receiver wants nothing more for this long. */
  readonly pauseMs?: number;
}

/** A rejection is a fault that may pass. */
export type Send = (message: string, signal: AbortSignal) => Promise<Receipt>;

/** Delivers messages in order from a bounded queue, and tries again after a fault. */
export class Outbox {
  delivered = 0;
  lost = 0;
  private readonly limits: OutboxLimits;
  private readonly queue = new Map<string, string>();
  private readonly abandoned = new AbortController();
  private sending?: Promise<void>;
  private closing = false;
  private closeTimer?: NodeJS.Timeout;
  /** On `performance.now()`: the end of the receiver's pause, and when a closing outbox last got anywhere. */
  private pausedUntil = 0;
  private progressAt = 0;

  constructor(
    private readonly send: Send,
    private readonly faults: RecurringFault,
    limits: Partial<OutboxLimits> = {},
  ) {
    this.limits = { ...LIMITS, ...limits };
  }

  /** It replaces a waiting message of the same key. */
  add(key: string, message: string): void {
    if (this.queue.size < this.limits.queue || this.queue.has(key)) this.queue.set(key, message);
    else this.lost++;
    this.sending ??= this.sendAll();
  }

  async close(): Promise<void> {
    this.closing = true;
    this.progressAt = performance.now();
    this.restartCloseTimer();
    await this.sending;
    clearTimeout(this.closeTimer);
  }

  private restartCloseTimer(): void {
    if (!this.closing) return;
    const { progressAt, pausedUntil, limits } = this;
    const from = pausedUntil - progressAt > limits.closePauseMs ? progressAt : Math.max(progressAt, pausedUntil);
    clearTimeout(this.closeTimer);
    this.closeTimer = setTimeout(() => this.abandoned.abort(), Math.max(0, from + limits.closeMs - performance.now()));
  }

  private async sendAll(): Promise<void> {
    for (const [key, message] of this.queue) {
      this.queue.delete(key);
      if (await this.deliver(message)) this.delivered++;
      else this.lost++;
    }
    this.sending = undefined;
  }

  private async deliver(message: string): Promise<boolean> {
    const { signal } = this.abandoned;
    for (let attempt = 1, backoff = 0; ; backoff = this.limits.firstRetryMs * 2 ** (attempt++ - 1)) {
      const wait = Math.max(backoff, this.pausedUntil - performance.now());
      if (wait > 0) await sleep(Math.ceil(wait) + 1, undefined, { signal }).catch(() => {});
      if (signal.aborted) return false;
      const { fault, final, pauseMs } = await this.attempt(message);
      if (pauseMs) this.pausedUntil = performance.now() + Math.min(pauseMs, LONGEST_PAUSE_MS);
      if (fault === undefined) this.progressAt = performance.now();
      this.restartCloseTimer();
      if (fault === undefined) this.faults.succeeded();
      else this.faults.failed(new Error(fault));
      if (fault === undefined || final || attempt === this.limits.attempts) return fault === undefined;
    }
  }

  private async attempt(message: string): Promise<Receipt> {
    const request = new AbortController();
    const stop = (): void => request.abort();
    const timer = setTimeout(stop, this.limits.requestMs);
    this.abandoned.signal.addEventListener("abort", stop);
    try {
      return await this.send(message, request.signal);
    } catch (error) {
      const { message: cause, code } = error as NodeJS.ErrnoException;
      return { fault: request.signal.aborted ? "no answer in time" : cause || `${code}` };
    } finally {
      clearTimeout(timer);
      this.abandoned.signal.removeEventListener("abort", stop);
    }
  }
}
