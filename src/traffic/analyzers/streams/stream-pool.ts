import { SECOND } from "../../../core/time.ts";
import { SlotQueues } from "../../slot-queues.ts";
import type { Stream } from "./stream.ts";

export interface PoolLimits {
  readonly streams: number;
  readonly bytes: number;
}

export const POOL_LIMITS: PoolLimits = { streams: 1 << 16, bytes: 64 << 20 };
const REVIEW = 2 * SECOND;
/** After this much silence a stream is let go. It is what sshd allows for logging in. */
const IDLE = 120 * SECOND;

/** In the order in which they give way. */
export enum Queue {
  closed,
  /** Nothing shows that their packets are not forged. */
  unproved,
  /** Quiet, and waiting for nothing, as most kept-alive connections are. They are not reviewed. */
  dormant,
  quiet,
  busy,
  count,
}

/** The streams that are being read, by their conversations' slots. */
export class StreamPool {
  held = 0;
  private size = 0;
  /** Made when first needed, since a SYN flood has no use for it. */
  private streams: (Stream | undefined)[] = [];
  private readonly queues: SlotQueues;

  constructor(
    private readonly slots: number,
    private readonly limits: PoolLimits,
    /** Must end the stream and call `remove`. `isLoss` if it may have had more to give. */
    private readonly release: (stream: Stream, isLoss: boolean) => void,
  ) {
    this.queues = new SlotQueues(slots, Queue.count);
  }

  at(slot: number): Stream {
    return this.streams[slot] as Stream;
  }

  add(stream: Stream, queue: Queue): void {
    if (this.streams.length === 0) this.streams = new Array(this.slots);
    this.streams[stream.slot] = stream;
    this.size++;
    this.push(stream, queue);
  }

  move(stream: Stream, queue: Queue): void {
    this.queues.remove(stream.slot);
    this.push(stream, queue);
  }

  remove({ slot }: Stream): void {
    this.queues.remove(slot);
    this.streams[slot] = undefined;
    this.size--;
  }

  makeRoom(): void {
    for (let queue = 0; this.size > this.limits.streams || this.held > this.limits.bytes; ) {
      const slot = this.queues.oldest(queue);
      if (slot >= 0) this.release(this.at(slot), queue !== Queue.closed);
      else queue++;
    }
  }

  advanceTo(now: number): void {
    const { queues } = this;
    for (let queue = 0; queue < Queue.count; queue++) {
      for (let slot = queues.oldest(queue); slot >= 0; slot = queues.oldest(queue)) {
        const stream = this.at(slot);
        // Time may have stepped back.
        const silence = Math.abs(now - stream.lastTime);
        if (queue === Queue.dormant ? silence < IDLE : Math.abs(now - stream.reviewTime) < REVIEW) break;
        if (silence >= IDLE) this.release(stream, false);
        else this.review(stream, now, silence);
      }
    }
  }

  finish(): void {
    const { queues } = this;
    for (let queue = 0; queue < Queue.count; queue++) {
      for (let slot = queues.oldest(queue); slot >= 0; slot = queues.oldest(queue)) this.release(this.at(slot), false);
    }
  }

  private review(stream: Stream, now: number, silence: number): void {
    const waits = stream.review(now);
    const provedQueue = silence < REVIEW ? Queue.busy : waits ? Queue.quiet : Queue.dormant;
    this.move(stream, stream.queue <= Queue.unproved ? stream.queue : provedQueue);
    stream.reviewTime = now;
  }

  private push(stream: Stream, queue: Queue): void {
    stream.queue = queue;
    stream.reviewTime = stream.lastTime;
    this.queues.push(queue, stream.slot);
  }
}
