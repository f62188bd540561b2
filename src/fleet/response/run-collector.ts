import { createHash } from "node:crypto";
import { resolve } from "node:path";
import type { JsMsg } from "@nats-io/jetstream";
import type { Counters } from "../../core/counters.ts";
import { IncidentResponse } from "../../respond/incident-response.ts";
import { RecurringFault } from "../../respond/recurring-fault.ts";
import { DEFAULT_STORE } from "../../respond/settings.ts";
import type { Store } from "../../respond/store/store.ts";
import { checkSettings } from "../../run/settings.ts";
import { INCIDENTS, readLayout, STATUSES } from "../nats/layout.ts";
import { type Link, untilStopped, withLink } from "../nats/link.ts";
import { consumeLog, type Place, storedAt } from "../nats/read-log.ts";
import { checkName, type FleetMemberSettings, type FleetResponseOptions } from "../settings.ts";
import { unpack } from "../wire/envelope.ts";
import { Refusals } from "../wire/refusals.ts";
import { IncidentMessage, StatusMessage } from "../wire/reports.ts";
import { FleetFirewall } from "./fleet-firewall.ts";

const INPUT = { name: "fleet", live: true };
const STATUSES_AT_ONCE = 1000;

/** Brings the fleet's incidents, traffic and statuses into one store. */
class Collector {
  /** Of the last incident message taken. */
  private taken: Place = { sequence: 0, time: 0 };

  constructor(
    private readonly link: Link,
    private readonly consumer: string,
    private readonly response: IncidentResponse,
    private readonly refusals: Refusals,
  ) {}

  /** One at a time, so that they stay in order, and each is acknowledged only once it has been reported. */
  async takeIncidents(): Promise<void> {
    for await (const message of consumeLog(this.link, INCIDENTS, this.consumer, 1)) {
      const report = this.refusals.attempt(() => unpack(IncidentMessage, message.data).header);
      if (!report || this.isRepeat(message, report)) continue;
      this.taken = { sequence: message.seq, time: storedAt(message) };
      this.response.take(report.incident, { recorded: !report.live, seenBy: report.seenBy });
      await this.response.settled();
    }
  }

  async takeStatuses(store: Store, faults: RecurringFault): Promise<void> {
    for await (const { data, time } of consumeLog(this.link, STATUSES, this.consumer, STATUSES_AT_ONCE)) {
      const status = this.refusals.attempt(() => unpack(StatusMessage, data).header);
      if (!status) continue;
      const { traffic, live, ...member } = status;
      faults.attempt(() => {
        store.saveStatus({ ...member, pid: 0, updated: Math.min(time.getTime(), Date.now()) });
        if (traffic.length === 0) return;
        // Live sensors share a row, so that many of them do not shorten the chart. A replay replaces its earlier self.
        if (live) store.addTraffic(INPUT.name, traffic);
        else store.setTraffic(`${member.machine} ${member.input}`, traffic);
      });
    }
  }

  /** An acknowledgement can be lost with the server, or with the collector before us. */
  private isRepeat(message: JsMsg, { incident }: IncidentMessage): boolean {
    const { seq, redelivered } = message;
    // The numbers start again if the server loses the stream.
    if (seq <= this.taken.sequence && storedAt(message) <= this.taken.time) return true;
    const stored = redelivered ? this.response.store?.incident(incident.id)?.incident : undefined;
    return stored?.state === incident.state && stored.end === incident.end && stored.packets === incident.packets;
  }
}

export async function runCollector(settings: FleetMemberSettings, options: FleetResponseOptions): Promise<Counters> {
  checkSettings(settings);
  const store = settings.store ?? DEFAULT_STORE;
  // Each store has its own place in the stream, so a trial run takes nothing from the collector in service.
  const identity = `${checkName("--name", settings.name)} ${resolve(store)}`;
  const consumer = `collector-${createHash("sha256").update(identity).digest("hex").slice(0, 16)}`;
  return withLink(settings, options, async (link) => {
    await readLayout(link);
    const refusals = new Refusals(options.onNotice);
    const response = await IncidentResponse.open(
      { ...settings, store },
      {
        ...options,
        input: INPUT,
        relays: true,
        sharedFirewall: new FleetFirewall(link, refusals),
        counters: () => ({ refusedMessages: refusals.count }),
      },
    );
    try {
      const collector = new Collector(link, consumer, response, refusals);
      const faults = new RecurringFault("record the fleet's statuses", options.onNotice);
      const tasks = [collector.takeIncidents(), response.store && collector.takeStatuses(response.store, faults)];
      options.onReady?.(response);
      options.onNotice?.(`Collecting from the fleet at ${link.label}.`);
      await untilStopped(link, tasks, options);
      await response.settled();
    } finally {
      await link.close();
      await response.close();
    }
    return response.counters;
  });
}
