import { request as httpRequest } from "node:http";
import { request as httpsRequest } from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import type { Counters } from "../../core/counters.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { toEveLine } from "../eve.ts";
import type { IncidentReport, ReportSink } from "../report.ts";
import { parseWebhookUrl } from "../settings.ts";
import { Trouble } from "../trouble.ts";

export interface WebhookLimits {
  readonly queue: number;
  readonly attempts: number;
  /** Doubles after each attempt. */
  readonly firstRetryMs: number;
  readonly requestMs: number;
  /** How long `close` waits while nothing is being delivered. */
  readonly closeMs: number;
}

const LIMITS: WebhookLimits = { queue: 1000, attempts: 5, firstRetryMs: 1000, requestMs: 5000, closeMs: 5000 };

const mayPassLater = (status: number): boolean => status >= 500 || status === 408 || status === 429;

/** Posts each report as an EVE record, in order, from a bounded queue. */
export class Webhook implements ReportSink {
  private readonly url: URL;
  private readonly limits: WebhookLimits;
  private readonly trouble: Trouble;
  private readonly queue = new Map<string, string>();
  private readonly abandoned = new AbortController();
  private sending?: Promise<void>;
  private patience?: NodeJS.Timeout;
  private delivered = 0;
  private lost = 0;

  constructor(url: string, { onNotice }: RunOptions = {}, limits: Partial<WebhookLimits> = {}) {
    this.url = parseWebhookUrl(url);
    this.limits = { ...LIMITS, ...limits };
    // The rest of the URL often holds a secret.
    this.trouble = new Trouble(`post to ${this.url.origin}`, onNotice);
  }

  get counters(): Counters {
    return { webhookDeliveries: this.delivered, webhookLosses: this.lost };
  }

  write(report: IncidentReport): void {
    // A newer update replaces one that is still waiting, unless that is the one to tell of some source.
    const key = `${report.incident.id} ${report.incident.state} ${report.news ?? ""}`;
    if (this.queue.size < this.limits.queue || this.queue.has(key)) this.queue.set(key, toEveLine(report));
    else this.lost++;
    this.sending ??= this.sendAll();
  }

  async close(): Promise<void> {
    this.patience = setTimeout(() => this.abandoned.abort(), this.limits.closeMs);
    await this.sending;
    clearTimeout(this.patience);
  }

  private async sendAll(): Promise<void> {
    for (const [key, body] of this.queue) {
      this.queue.delete(key);
      if (await this.deliver(body)) {
        this.delivered++;
        this.patience?.refresh();
        this.trouble.succeeded();
      } else this.lost++;
    }
    this.sending = undefined;
  }

  private async deliver(body: string): Promise<boolean> {
    const { signal } = this.abandoned;
    for (let attempt = 1; !signal.aborted; attempt++) {
      const outcome = await this.post(body).catch((error: Error) => error);
      if (typeof outcome === "number" && outcome < 300) return true;
      this.trouble.failed(typeof outcome === "number" ? new Error(`status ${outcome}`) : outcome);
      if (attempt === this.limits.attempts || (typeof outcome === "number" && !mayPassLater(outcome))) break;
      await sleep(this.limits.firstRetryMs * 2 ** (attempt - 1), undefined, { signal }).catch(() => {});
    }
    return false;
  }

  /** Gives the status. Redirects are not followed. */
  private post(body: string): Promise<number> {
    return new Promise((resolve, reject) => {
      const headers = { "content-type": "application/json", "user-agent": "weir" };
      const options = { method: "POST", headers, signal: this.abandoned.signal };
      const request = (this.url.protocol === "https:" ? httpsRequest : httpRequest)(this.url, options, (response) => {
        response.on("close", () => resolve(response.statusCode ?? 500)).resume();
      });
      const timer = setTimeout(() => request.destroy(new Error("no answer in time")), this.limits.requestMs);
      request.on("error", reject).on("close", () => clearTimeout(timer));
      request.end(body);
    });
  }
}
