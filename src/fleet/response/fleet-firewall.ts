import { type KV, Kvm } from "@nats-io/kv";
import { MOST_NAME_LENGTH, MOST_SENTENCE_LENGTH } from "../../incidents/fields.ts";
import type { Firewall, FirewallState } from "../../respond/blocking/firewall.ts";
import { BLOCKS_BUCKET } from "../nats/layout.ts";
import type { Link } from "../nats/link.ts";
import { STORED_VERSION } from "../wire/envelope.ts";
import type { Refusals } from "../wire/refusals.ts";
import type { SharedBlock } from "../wire/reports.ts";
import { BLOCKS_LOG, BlockBucket, bucketKeyOf } from "./block-bucket.ts";

const WRITES_AT_ONCE = 200;
/** By then every connected enforcer has seen a deletion, and the others read the whole bucket when they return. */
const MARKER_LIFE_MS = 600_000;

async function inBatches(writes: readonly (() => Promise<unknown>)[]): Promise<void> {
  for (let at = 0; at < writes.length; at += WRITES_AT_ONCE) {
    await Promise.all(writes.slice(at, at + WRITES_AT_ONCE).map((write) => write()));
  }
}

/** The fleet's bucket in place of a firewall: whatever changes the collector's blocks thus reaches every enforcer. */
export class FleetFirewall implements Firewall {
  /** Absent when we are not sure what the bucket holds. */
  private bucket?: BlockBucket;
  private changes = 0;
  private readAt = 0;

  constructor(
    private readonly link: Link,
    private readonly refusals: Refusals,
  ) {}

  apply(state: FirewallState): Promise<void> {
    return this.link.attempt(async (dropped) => {
      const known = performance.now() - this.readAt < MARKER_LIFE_MS ? this.bucket : undefined;
      this.bucket = undefined;
      this.changes++;
      const bucket = known ?? (await this.readAndTidy(dropped));
      const writes = plan(bucket, state, await new Kvm(this.link.js).open(BLOCKS_BUCKET));
      await inBatches(writes);
      bucket.sequence += writes.length;
      this.bucket = bucket;
    });
  }

  async verify(): Promise<boolean> {
    const { link, bucket, changes } = this;
    // While the server is away nothing can be told, and the link has said so.
    const info = await link.attempt(() => link.manager.streams.info(BLOCKS_LOG.stream)).catch(() => undefined);
    if (!info || !bucket || changes !== this.changes || info.state.last_seq === bucket.sequence) return true;
    this.bucket = undefined;
    return false;
  }

  private async readAndTidy(dropped: AbortSignal): Promise<BlockBucket> {
    const { link } = this;
    const bucket = await BlockBucket.read(link, this.refusals, dropped);
    const old = bucket.markers.filter(({ time }) => Date.now() - time > MARKER_LIFE_MS);
    await inBatches(
      old.map(
        ({ sequence }) =>
          () =>
            link.manager.streams.deleteMessage(BLOCKS_LOG.stream, sequence, false),
      ),
    );
    this.readAt = performance.now();
    return bucket;
  }
}

/** Changes the copy to match `state`, and gives the writes that do the same to the bucket. */
function plan({ blocks }: BlockBucket, { blocked, spared }: FirewallState, kv: KV): (() => Promise<unknown>)[] {
  const writes: (() => Promise<unknown>)[] = [];
  const unwanted = new Set(blocks.keys());
  for (const { network, service, expires, block } of blocked.values()) {
    const address = `${network}`;
    const key = bucketKeyOf({ address, service });
    const except = network.prefixBits === 128 ? [] : spared.filter((range) => network.overlaps(range)).map(String);
    const known = blocks.get(key);
    unwanted.delete(key);
    if (known?.expires === expires && `${known.except}` === `${except}`) continue;
    const shared: SharedBlock = {
      version: STORED_VERSION,
      address,
      service,
      expires,
      except,
      reason: block?.reason.slice(0, MOST_SENTENCE_LENGTH) ?? "",
      incidentId: block?.incidentId?.slice(0, MOST_NAME_LENGTH),
    };
    blocks.set(key, shared);
    writes.push(() => kv.put(key, JSON.stringify(shared)));
  }
  for (const key of unwanted) {
    blocks.delete(key);
    writes.push(() => kv.delete(key));
  }
  return writes;
}
