/** Items filed by tick, taken out a tick at a time, earliest first. */
export class TickQueue<Item = number> {
  private readonly itemsByTick = new Map<number, Item[]>();
  /** A binary heap of the ticks in use. */
  private readonly ticks: number[] = [];
  private lastTick = Number.NaN;
  private lastItems: Item[] = [];

  /** Infinite when empty. */
  get earliest(): number {
    return this.ticks.length > 0 ? this.ticks[0] : Number.POSITIVE_INFINITY;
  }

  add(tick: number, item: Item): void {
    if (tick !== this.lastTick) {
      this.lastTick = tick;
      // The low bits are a small integer, which a Map takes without allocating, and repeat only after 68 years.
      this.lastItems = this.itemsByTick.get(tick | 0) ?? this.open(tick);
    }
    this.lastItems.push(item);
  }

  takeEarliest(): Item[] {
    const { ticks, itemsByTick } = this;
    const key = ticks[0] | 0;
    const items = itemsByTick.get(key) ?? [];
    itemsByTick.delete(key);
    this.lastTick = Number.NaN;
    const moved = ticks[ticks.length - 1];
    let at = 0;
    for (let child = 1; child < ticks.length - 1; at = child, child = 2 * at + 1) {
      if (ticks[child + 1] < ticks[child]) child++;
      if (ticks[child] >= moved) break;
      ticks[at] = ticks[child];
    }
    ticks[at] = moved;
    ticks.pop();
    return items;
  }

  private open(tick: number): Item[] {
    const { ticks } = this;
    let at = ticks.length;
    for (; at > 0 && ticks[(at - 1) >> 1] > tick; at = (at - 1) >> 1) ticks[at] = ticks[(at - 1) >> 1];
    ticks[at] = tick;
    const items: Item[] = [];
    this.itemsByTick.set(tick | 0, items);
    return items;
  }
}
