/** Each slot has the two halves of a fingerprint, and the number of its list counted from 1. */
const STRIDE = 3;
const FIRST_SLOTS = 1 << 10;
const FULLEST = 0.5;
export const ABSENT = -1;

/** A table from 64-bit fingerprints to lists. It holds no objects, so millions cost the garbage collector nothing. */
export class Fingerprints {
  size = 0;
  private slots = new Int32Array(FIRST_SLOTS * STRIDE);
  private mask = FIRST_SLOTS - 1;

  /** The first list to add it keeps it. */
  add(high: number, low: number, list: number): void {
    const at = this.placeOf(high, low);
    if (this.slots[at + 2] !== 0) return;
    this.slots[at] = high;
    this.slots[at + 1] = low;
    this.slots[at + 2] = list + 1;
    if (++this.size > FULLEST * this.mask) this.grow();
  }

  listOf(high: number, low: number): number {
    return this.slots[this.placeOf(high, low) + 2] - 1;
  }

  private placeOf(high: number, low: number): number {
    const { slots, mask } = this;
    for (let slot = low & mask; ; slot = (slot + 1) & mask) {
      const at = slot * STRIDE;
      if (slots[at + 2] === 0 || (slots[at] === high && slots[at + 1] === low)) return at;
    }
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Int32Array(2 * old.length);
    this.mask = 2 * this.mask + 1;
    this.size = 0;
    for (let at = 0; at < old.length; at += STRIDE)
      if (old[at + 2] !== 0) this.add(old[at], old[at + 1], old[at + 2] - 1);
  }
}
