import type { JsMsg } from "@nats-io/jetstream";
import { type Block, keyOf } from "../../respond/blocking/block.ts";
import { BLOCKS_BUCKET, type Log } from "../nats/layout.ts";
import type { Link } from "../nats/link.ts";
import { openLog } from "../nats/read-log.ts";
import { parseJson, RefusedMessage } from "../wire/envelope.ts";
import type { Refusals } from "../wire/refusals.ts";
import { SharedBlock } from "../wire/reports.ts";

const PREFIX = `$KV.${BLOCKS_BUCKET}.`;
/** A bucket is a stream that keeps the last message of each key. Read as one, it tells when we have all of it. */
export const BLOCKS_LOG: Log = { stream: `KV_${BLOCKS_BUCKET}`, subject: `${PREFIX}>` };

/** A key may hold no colon or space. A release that knows no services refuses such a key, and so blocks no whole host. */
export const bucketKeyOf = (block: Pick<Block, "address" | "service">): string =>
  keyOf(block).replaceAll(":", "_").replaceAll(" ", "=");

/** A copy of the bucket of blocks. */
export class BlockBucket {
  /** By key. */
  readonly blocks = new Map<string, SharedBlock>();
  /** The messages that mark deleted keys. */
  readonly markers: { sequence: number; time: number }[] = [];
  /** The copy holds every change up to this one. */
  sequence = 0;

  private constructor(private readonly refusals: Refusals) {}

  static async read(link: Link, refusals: Refusals, dropped: AbortSignal): Promise<BlockBucket> {
    const bucket = new BlockBucket(refusals);
    const { state } = await link.manager.streams.info(BLOCKS_LOG.stream);
    bucket.sequence = state.last_seq;
    if (state.messages === 0) return bucket;
    for await (const message of await openLog(link, BLOCKS_LOG, 0, dropped)) {
      if (!bucket.take(message)) bucket.markers.push({ sequence: message.seq, time: message.time.getTime() });
      if (message.info.pending === 0) return bucket;
    }
    throw new Error("the bucket of blocks was cut short");
  }

  /** Gives whether the message holds a block. */
  take({ subject, data, seq }: JsMsg): boolean {
    const key = subject.slice(PREFIX.length);
    const block = data.length > 0 ? this.refusals.attempt(() => parseBlock(key, data)) : undefined;
    if (block) this.blocks.set(key, block);
    else this.blocks.delete(key);
    this.sequence = Math.max(this.sequence, seq);
    return block !== undefined;
  }
}

export function parseBlock(key: string, value: Uint8Array): SharedBlock {
  const block = parseJson(SharedBlock, value);
  if (bucketKeyOf(block) !== key) throw new RefusedMessage("a block is under another address's key");
  return block;
}
