import { setTimeout as sleep } from "node:timers/promises";
import type { Counters } from "../../core/counters.ts";
import { keyOf } from "../../respond/blocking/block.ts";
import { NetworkStack } from "../../respond/blocking/network-stack.ts";
import { IncidentResponse } from "../../respond/incident-response.ts";
import { checkSettings } from "../../run/settings.ts";
import { readLayout } from "../nats/layout.ts";
import { type Link, untilStopped, withLink } from "../nats/link.ts";
import { openLog } from "../nats/read-log.ts";
import { withStatusReports } from "../nats/status.ts";
import { checkName, type FleetMemberSettings, type FleetResponseOptions } from "../settings.ts";
import { Refusals } from "../wire/refusals.ts";
import type { SharedBlock } from "../wire/reports.ts";
import { BLOCKS_LOG, BlockBucket } from "./block-bucket.ts";

const ORIGIN = "fleet";
const LOOK_MS = 50;
/** A block that gave way to a protection or a local block comes back this soon after those end. */
const RECHECK_MS = 5000;

/** Blocks at several targets may come to one here, which lasts as long as the longest. */
function forThisHost(blocks: readonly SharedBlock[]) {
  const stack = new NetworkStack();
  const requests = blocks.map(({ address, service, expires, reason, incidentId }) => {
    return { address, service: service && stack.localise(service, address), expires, reason, incidentId };
  });
  return [...new Map(requests.sort((a, b) => a.expires - b.expires).map((block) => [keyOf(block), block])).values()];
}

/** Keeps this host's blocks of fleet origin equal to the bucket. While the server is away, they stay and expire. */
class BlockFollower {
  private bucket?: BlockBucket;
  private changed = false;

  constructor(
    private readonly link: Link,
    private readonly response: IncidentResponse,
    private readonly refusals: Refusals,
  ) {}

  async follow(): Promise<void> {
    const { link } = this;
    for (;;) {
      const [bucket, changes] = await link.persist("read the fleet's blocks", async (dropped) => {
        // The server may have come back with other settings.
        await link.requireAuthentication();
        const whole = await BlockBucket.read(link, this.refusals, dropped);
        return [whole, await openLog(link, BLOCKS_LOG, whole.sequence, dropped)] as const;
      });
      [this.bucket, this.changed] = [bucket, true];
      for await (const message of changes) {
        bucket.take(message);
        this.changed = true;
      }
    }
  }

  async apply(): Promise<void> {
    for (let appliedAt = 0; ; await sleep(LOOK_MS, undefined, { signal: this.link.closed })) {
      if (!this.bucket || (!this.changed && performance.now() - appliedAt < RECHECK_MS)) continue;
      [this.changed, appliedAt] = [false, performance.now()];
      const blocks = [...this.bucket.blocks.values()];
      await this.response.adoptBlocks(
        ORIGIN,
        forThisHost(blocks),
        blocks.flatMap(({ except }) => except),
      );
    }
  }
}

export async function runEnforcer(settings: FleetMemberSettings, options: FleetResponseOptions): Promise<Counters> {
  checkSettings(settings);
  const machine = checkName("--name", settings.name);
  return withLink(settings, options, async (link) => {
    await link.requireAuthentication();
    await readLayout(link);
    const refusals = new Refusals(options.onNotice);
    const { allow, proxies, store, table, retention, metrics } = settings;
    const input = { name: "fleet blocks", live: true };
    const response = await IncidentResponse.open(
      { allow, proxies, store, table, retention, metrics, block: true },
      { ...options, input, counters: () => ({ refusedMessages: refusals.count }) },
    );
    try {
      options.onReady?.(response);
      const follower = new BlockFollower(link, response, refusals);
      await withStatusReports(
        link,
        { role: "enforcer", machine, input: input.name, live: true },
        () => response.counters,
        options,
        () => {
          options.onNotice?.(`Enforcing the blocks of the fleet at ${link.label}.`);
          return untilStopped(link, [follower.follow(), follower.apply()], options);
        },
      );
    } finally {
      await link.close();
      await response.close();
    }
    return response.counters;
  });
}
