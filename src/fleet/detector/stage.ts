import * as v from "valibot";
import { Finite, Whole } from "../../incidents/fields.ts";
import { type Channel, decodeBatch } from "../wire/batch.ts";
import { pack, RefusedMessage, refusing, unpack } from "../wire/envelope.ts";
import type { Refusals } from "../wire/refusals.ts";
import { type Release, ReorderBuffer, StoredBuffer } from "./reorder-buffer.ts";

const MOST_CHANNELS = 256;
const MOST_HELD_BYTES = 1 << 28;
const MOST_CHECKPOINT_BYTES = 1 << 30;
/** A longer gap between messages is the server's absence, which must not count against any sender. */
const LONGEST_GAP_MS = 1000;

/** What a stage does with each release. Given the same releases, it must give the same messages. */
export interface StageWork {
  timeoutMs(channel: Channel): number;
  take(release: Release): Uint8Array[];
  /** For work that remembers something between releases; the state is JSON. */
  store?(): unknown;
  restore?(state: unknown): void;
}

const Checkpoint = v.object({
  sequence: Whole,
  serverTime: Finite,
  clock: Finite,
  buffers: v.array(StoredBuffer),
  work: v.optional(v.unknown()),
});

/** Turns one log of batches into the messages of the next log. It depends on nothing but what it is given. */
export class Stage {
  /** Of the last message taken. */
  sequence = 0;
  serverTime = 0;
  lateBatches = 0;
  private clock = 0;
  private readonly buffers = new Map<string, ReorderBuffer>();

  constructor(
    private readonly work: StageWork,
    private readonly refusals: Refusals,
    private readonly mostHeldBytes = MOST_HELD_BYTES,
  ) {}

  /** Whether the passing of time alone could lead to a release. */
  get isWaiting(): boolean {
    return this.buffers.size > 0;
  }

  get heldBytes(): number {
    return [...this.buffers.values()].reduce((sum, buffer) => sum + buffer.heldBytes, 0);
  }

  /** An empty message only tells the time. */
  take(sequence: number, serverTime: number, message: Uint8Array): Uint8Array[] {
    this.clock += Math.min(Math.max(serverTime - this.serverTime, 0), LONGEST_GAP_MS);
    [this.sequence, this.serverTime] = [sequence, serverTime];
    const grown = message.length > 0 ? this.refusals.attempt(() => this.admit(message)) : undefined;
    const excess = this.heldBytes - this.mostHeldBytes;
    if (excess > 0) this.lateBatches++;
    return [...this.buffers].flatMap(([key, buffer]) => {
      const release = buffer.release(this.clock, buffer === grown ? excess : 0);
      if (release?.over) this.buffers.delete(key);
      return release ? this.work.take(release) : [];
    });
  }

  store(): Uint8Array {
    const { sequence, serverTime, clock } = this;
    const parts: Uint8Array[] = [];
    const buffers = [...this.buffers.values()].map((buffer) => buffer.store(parts));
    return pack({ sequence, serverTime, clock, buffers, work: this.work.store?.() }, parts);
  }

  restore(checkpoint: Uint8Array): void {
    const { header, parts } = unpack(Checkpoint, checkpoint, MOST_CHECKPOINT_BYTES);
    refusing(() => this.work.restore?.(header.work));
    for (const stored of header.buffers) this.bufferFor(stored.channel).restore(stored, parts);
    [this.sequence, this.serverTime, this.clock] = [header.sequence, header.serverTime, header.clock];
  }

  private admit(message: Uint8Array): ReorderBuffer {
    const batch = decodeBatch(message);
    const buffer = this.bufferFor(batch.channel);
    if (buffer.add(batch, { serverTime: this.serverTime, clock: this.clock })) this.lateBatches++;
    return buffer;
  }

  private bufferFor(channel: Channel): ReorderBuffer {
    const key = channelKey(channel);
    const known = this.buffers.get(key);
    if (known) return known;
    if (!channel.live && this.buffers.size >= MOST_CHANNELS)
      throw new RefusedMessage(`over ${MOST_CHANNELS} replays run at once`);
    const buffer = new ReorderBuffer(channel, this.work.timeoutMs(channel));
    this.buffers.set(key, buffer);
    return buffer;
  }
}

export function channelKey({ id, live }: Channel): string {
  return live ? "live" : `replay ${id}`;
}
