import { randomBytes } from "node:crypto";
import { Network } from "../../core/address.ts";
import type { Counters } from "../../core/counters.ts";
import { InputError } from "../../core/errors.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { Home } from "../../incidents/direction.ts";
import { MESSAGE_TYPES } from "../../input/messages/message.ts";
import type { TrafficInput } from "../../input/open-traffic.ts";
import { checkSettings } from "../../run/settings.ts";
import { tableSizes } from "../../traffic/table-sizes.ts";
import { Traffic } from "../../traffic/traffic.ts";
import { TICK } from "../../traffic/windows/window-lengths.ts";
import { readLayout, watchLayout } from "../nats/layout.ts";
import { type Link, withLink } from "../nats/link.ts";
import { type StatusSender, withStatusReports } from "../nats/status.ts";
import {
  checkName,
  checkNumber,
  DEFAULT_BUFFER_MB,
  DEFAULT_LEAST_EVIDENCE,
  type FleetSensorSettings,
} from "../settings.ts";
import type { Channel } from "../wire/batch.ts";
import { isSent } from "../wire/observations.ts";
import { Outbox } from "./outbox.ts";
import { WindowSender } from "./window-sender.ts";

const FLUSH_MS = TICK / 1000;
const LAST_WAIT_MS = 10_000;

function channelOf(input: TrafficInput, { group, groupSize }: FleetSensorSettings, id: string): Channel {
  if ((group === undefined) !== (groupSize === undefined))
    throw new InputError("give --group and --group-size together");
  if (group === undefined) return { id: input.live ? "" : id, live: input.live, senders: 1 };
  return {
    id: checkName("--group", group),
    live: false,
    senders: checkNumber("--group-size", groupSize ?? 1, 1, 10_000),
  };
}

/** One run of `weir fleet sensor`. */
class Sensor {
  private readonly name: string;
  private readonly channel: Channel;
  private readonly id = randomBytes(8).toString("hex");
  private readonly home: Home;
  private readonly leastEvidence: number;
  private readonly bufferBytes: number;
  private readonly outdated = new AbortController();
  private readonly options: RunOptions;
  private traffic?: Traffic;
  private sender?: WindowSender;
  private outbox?: Outbox;

  constructor(
    private readonly input: TrafficInput,
    private readonly settings: FleetSensorSettings,
    options: RunOptions,
  ) {
    this.options = { ...options, signal: AbortSignal.any([this.outdated.signal, options.signal ?? []].flat()) };
    checkSettings(settings);
    this.name = checkName("--name", settings.name);
    this.channel = channelOf(input, settings, this.id);
    this.home = new Home(settings.home?.map(Network.parse));
    this.leastEvidence = checkNumber(
      "--least-evidence",
      settings.leastEvidence ?? DEFAULT_LEAST_EVIDENCE,
      0.01,
      1,
      false,
    );
    this.bufferBytes = checkNumber("--buffer", settings.buffer ?? DEFAULT_BUFFER_MB, 0.001, 4096, false) * 2 ** 20;
  }

  async run(link: Link): Promise<Counters> {
    const { input, channel, options } = this;
    const layout = await readLayout(link);
    const { partitions } = layout;
    watchLayout(link, layout).catch((error) => link.closed.aborted || this.outdated.abort(error));
    const counters = (): Counters => ({
      ...input.counters,
      ...this.traffic?.counters,
      ...this.sender?.observations.counters,
      ...this.outbox?.counters,
    });
    const member = { role: "sensor", machine: this.name, input: input.name, live: channel.live } as const;
    await withStatusReports(link, member, counters, { ...options, metrics: this.settings.metrics }, async (status) => {
      const outbox = new Outbox(link, partitions);
      const origin = { channel, sender: { id: this.id, name: this.name } };
      const sender = new WindowSender(outbox, origin, partitions, this.leastEvidence, this.home);
      this.outbox = outbox;
      this.sender = sender;
      try {
        await this.feed(sender, outbox, status);
        if (!channel.live) await outbox.drainTo(0, options.signal);
      } finally {
        await outbox.drainTo(0, AbortSignal.timeout(LAST_WAIT_MS)).catch(() => outbox.abandon());
      }
    }).finally(() => this.outdated.signal.throwIfAborted());
    return counters();
  }

  private async feed(sender: WindowSender, outbox: Outbox, status: StatusSender): Promise<void> {
    const { input, channel, home, leastEvidence, bufferBytes, options } = this;
    let flushedAt = 0;
    const flush = (afterMs: number): void => {
      if (performance.now() - flushedAt < afterMs) return;
      flushedAt = performance.now();
      sender.flush();
      if (channel.live) outbox.trimTo(bufferBytes);
    };
    const traffic = new Traffic({
      needs: ["windows", "conversation", ...MESSAGE_TYPES],
      sizes: tableSizes(this.settings.memory),
      proxies: this.settings.proxies?.map(Network.parse),
      leastEvidence,
      onTraffic: (second) => status.addTraffic(second),
      onObservation: (observation) => {
        if (isSent(observation)) sender.observations.add(observation);
        if (observation.type !== "windows") return;
        sender.add(
          observation.windows.filter((window) => home.holds(window.target())),
          observation.time,
        );
        // Each live tick goes at once, but those of a recording come far faster than is worth a message each.
        flush(channel.live ? FLUSH_MS / 5 : FLUSH_MS);
      },
    });
    this.traffic = traffic;
    const timer = setInterval(() => flush(1.2 * FLUSH_MS), FLUSH_MS / 5);
    // A recording can wait for the server, and so loses nothing.
    const afterChunk = channel.live ? undefined : () => outbox.drainTo(bufferBytes, options.signal);
    let fed = false;
    try {
      await input.feed(traffic, { ...options, afterChunk });
      fed = true;
    } finally {
      clearInterval(timer);
      traffic.finish();
      // A mistyped path must not take a place in the group.
      if (fed || sender.hasBegun) sender.end();
    }
  }
}

export function runSensor(input: TrafficInput, settings: FleetSensorSettings, options: RunOptions): Promise<Counters> {
  const sensor = new Sensor(input, settings, options);
  return withLink(settings, options, (link) => sensor.run(link));
}
