import type { Counters } from "../../core/counters.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { MOST_NAME_LENGTH } from "../../incidents/fields.ts";
import type { TrafficSecond } from "../../traffic/traffic-totals.ts";
import { pack } from "../wire/envelope.ts";
import { MOST_TRAFFIC_SECONDS, type StatusMessage } from "../wire/reports.ts";
import { STATUSES } from "./layout.ts";
import type { Link } from "./link.ts";

const INTERVAL_MS = 1000;
const MOST_WAITING_SECONDS = 86_400;

type Member = Pick<StatusMessage, "role" | "machine" | "input" | "live">;

/** Tells the console, once a second, that a member is at work. Detection does not depend on it. */
export class StatusSender {
  private readonly traffic: TrafficSecond[] = [];
  private readonly timer = setInterval(() => this.sendSoon(), INTERVAL_MS).unref();
  private sending?: Promise<unknown>;

  constructor(
    private readonly link: Link,
    private readonly member: Member,
    private readonly counters: () => Counters,
  ) {}

  addTraffic(second: TrafficSecond): void {
    if (this.traffic.length < MOST_WAITING_SECONDS) this.traffic.push(second);
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.sending;
    await this.send(true);
  }

  private sendSoon(): void {
    this.sending ??= this.send(false).finally(() => {
      this.sending = undefined;
    });
  }

  private async send(stopped: boolean): Promise<void> {
    const { link, member } = this;
    const status = { ...member, input: member.input.slice(-MOST_NAME_LENGTH), stopped, counters: this.counters() };
    try {
      do {
        const traffic = this.traffic.slice(0, MOST_TRAFFIC_SECONDS);
        await link.attempt(() => link.js.publish(STATUSES.subject, pack({ ...status, traffic })));
        this.traffic.splice(0, traffic.length);
      } while (this.traffic.length >= (stopped ? 1 : MOST_TRAFFIC_SECONDS));
    } catch {
      // The next status replaces this one, and carries its traffic.
    }
  }
}

/** Shows a member's counters in the console, and at `metrics` if that is given, for as long as `work` takes. */
export async function withStatusReports(
  link: Link,
  member: Member,
  counters: () => Counters,
  options: RunOptions & { metrics?: string },
  work: (status: StatusSender) => Promise<void>,
): Promise<void> {
  const { metrics } = options;
  const server =
    metrics && (await (await import("../../respond/outputs/metrics.ts")).serveMetrics(metrics, counters, options));
  const status = new StatusSender(link, member, counters);
  try {
    await work(status);
  } finally {
    await status.close();
    if (server) await server.close();
  }
}
