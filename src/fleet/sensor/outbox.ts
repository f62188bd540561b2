import { EventEmitter, once } from "node:events";
import { windowsLog } from "../nats/layout.ts";
import type { Link } from "../nats/link.ts";

export interface QueuedBatch {
  readonly message: Uint8Array;
  /** By this the server knows a retry. */
  readonly id: string;
  readonly windows: number;
}

/** Batches on their way to the server: in order within each partition, and kept until they are acknowledged. */
export class Outbox {
  readonly counters = { sentWindows: 0, sentBytes: 0, bufferedBytes: 0, droppedWindows: 0 };
  private readonly queues: QueuedBatch[][];
  private readonly events = new EventEmitter();

  constructor(
    private readonly link: Link,
    partitions: number,
  ) {
    this.queues = Array.from({ length: partitions }, () => []);
  }

  isIdle(partition: number): boolean {
    return this.queues[partition].length === 0;
  }

  add(partition: number, batch: QueuedBatch): void {
    this.counters.bufferedBytes += batch.message.length;
    // It fails only when the link is closed, and `abandon` counts what is left then.
    if (this.queues[partition].push(batch) === 1) this.send(partition).catch(() => {});
  }

  /** Drops the oldest batches of the longest queues, so that the present is what gets through. */
  trimTo(bytes: number): void {
    while (this.counters.bufferedBytes > bytes) {
      const longest = this.queues.reduce((a, b) => (b.length > a.length ? b : a));
      // The first may be on the wire, and the last may say that the sensor has ended.
      if (longest.length <= 2) return;
      this.drop(longest.splice(1, 1));
    }
  }

  async drainTo(bytes: number, signal?: AbortSignal): Promise<void> {
    while (this.counters.bufferedBytes > bytes) await once(this.events, "sent", { signal });
  }

  /** Counts whatever is unsent as dropped. */
  abandon(): void {
    for (const queue of this.queues) this.drop(queue.splice(0));
  }

  private drop(batches: readonly QueuedBatch[]): void {
    for (const { message, windows } of batches) {
      this.counters.bufferedBytes -= message.length;
      this.counters.droppedWindows += windows;
    }
  }

  private async send(partition: number): Promise<void> {
    const { link, counters } = this;
    const { subject } = windowsLog(partition);
    for (const queue = this.queues[partition]; queue.length > 0; ) {
      const [{ message, id, windows }] = queue;
      await link.persist("send windows", () => link.js.publish(subject, message, { msgID: id }));
      if (!queue.shift()) return;
      counters.bufferedBytes -= message.length;
      counters.sentBytes += message.length;
      counters.sentWindows += windows;
      this.events.emit("sent");
    }
  }
}
