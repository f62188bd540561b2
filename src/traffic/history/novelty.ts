import { mix32 } from "../../core/random.ts";

const WORDS = 9;
/** The first word counts the bits that are set in the others. */
const BITS = 32 * (WORDS - 1);

/** For each record, small sets that tell whether a port, a host or a name is new to it. A set that is half full starts again. */
export class Novelty {
  private readonly words: Int32Array;

  constructor(
    records: number,
    private readonly sets: number,
  ) {
    this.words = new Int32Array(records * sets * WORDS);
  }

  /** Adds the value, and gives how much to count for it: 0 if it seems known, and a little over 1 to make up for those that only seem so. */
  add(slot: number, set: number, value: number): number {
    const { words } = this;
    const at = (slot * this.sets + set) * WORDS;
    const bit = (mix32(value) >>> 0) % BITS;
    if (words[at + 1 + (bit >> 5)] & (1 << bit)) return 0;
    if (words[at] >= BITS / 2) words.fill(0, at, at + WORDS);
    words[at + 1 + (bit >> 5)] |= 1 << bit;
    return BITS / (BITS - words[at]++);
  }

  /** How many different values the set is sure to have had since it last started again. */
  count(slot: number, set: number): number {
    return this.words[(slot * this.sets + set) * WORDS];
  }

  /** For values below 256, which are told apart exactly and never forgotten for lack of room. */
  addByte(slot: number, set: number, byte: number): number {
    const at = (slot * this.sets + set) * WORDS + 1 + (byte >> 5);
    const isNew = (this.words[at] & (1 << byte)) === 0;
    this.words[at] |= 1 << byte;
    return Number(isNew);
  }

  /** A view of the sets of `count` records. */
  wordsOf(slot: number, count = 1): Int32Array {
    const size = this.sets * WORDS;
    return this.words.subarray(slot * size, (slot + count) * size);
  }

  clear(slot: number): void {
    const size = this.sets * WORDS;
    for (let at = slot * size; at < (slot + 1) * size; at++) this.words[at] = 0;
  }
}
