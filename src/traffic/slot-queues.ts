/** Several first-in, first-out queues over numbered slots. A slot is in at most one, and can leave from anywhere. */
export class SlotQueues {
  /** Rings of links. Entry `q` is queue q's anchor, and slots follow the anchors. */
  private readonly next: Int32Array;
  private readonly previous: Int32Array;
  private readonly queueOf: Uint8Array;
  readonly sizes: Int32Array;

  constructor(
    slots: number,
    private readonly queues: number,
  ) {
    this.next = new Int32Array(queues + slots);
    this.previous = new Int32Array(queues + slots);
    this.queueOf = new Uint8Array(slots);
    this.sizes = new Int32Array(queues);
    for (let queue = 0; queue < queues; queue++) this.next[queue] = this.previous[queue] = queue;
  }

  /** Negative when the queue is empty. */
  oldest(queue: number): number {
    return this.next[queue] - this.queues;
  }

  /** The slot must be in no queue. */
  push(queue: number, slot: number): void {
    const entry = this.queues + slot;
    const tail = this.previous[queue];
    this.next[tail] = this.previous[queue] = entry;
    this.previous[entry] = tail;
    this.next[entry] = queue;
    this.queueOf[slot] = queue;
    this.sizes[queue]++;
  }

  remove(slot: number): void {
    const entry = this.queues + slot;
    this.next[this.previous[entry]] = this.next[entry];
    this.previous[this.next[entry]] = this.previous[entry];
    this.sizes[this.queueOf[slot]]--;
  }

  move(slot: number, queue: number): void {
    this.remove(slot);
    this.push(queue, slot);
  }
}
