import { SlotQueues } from "../slot-queues.ts";

const QUEUE = 0;

/** A timer for each flow's slot, which every packet of the flow starts again. */
export class IdleTimers {
  /** In the order in which they fire. */
  private readonly queue: SlotQueues;
  private readonly due: Float64Array;
  private readonly isRunning: Uint8Array;

  constructor(
    slots: number,
    private readonly wait: number,
  ) {
    this.queue = new SlotQueues(slots, 1);
    this.due = new Float64Array(slots);
    this.isRunning = new Uint8Array(slots);
  }

  restart(slot: number, now: number): void {
    if (this.isRunning[slot]) this.queue.remove(slot);
    this.queue.push(QUEUE, slot);
    this.isRunning[slot] = 1;
    this.due[slot] = now + this.wait;
  }

  /** Stops a timer that has run out and gives its slot, or -1 if there is none. */
  takeDue(now: number): number {
    const slot = this.queue.oldest(QUEUE);
    if (slot < 0 || this.due[slot] >= now) return -1;
    this.queue.remove(slot);
    this.isRunning[slot] = 0;
    return slot;
  }
}
