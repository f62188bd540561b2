import { ACTIVITY_WORDS, type ActivityLog } from "./activity.ts";
import { WINDOW_KEY_WORDS, writeWindowKey } from "./window-key.ts";

/** Sorts log rows by the key of their window, so that a summary is fetched once and then takes all its rows. */
export class RowGroups {
  /** Groups are numbered in the order of their first rows. */
  count = 0;
  private readonly keys: Int32Array;
  /** Open addressing over group + 1. */
  private readonly buckets: Int32Array;
  private readonly groupOf: Int32Array;
  private readonly sorted: Int32Array;
  /** Where each group starts in `sorted`, and one more. */
  private readonly starts: Int32Array;

  constructor(private readonly log: ActivityLog) {
    this.keys = new Int32Array(log.capacity * WINDOW_KEY_WORDS);
    this.buckets = new Int32Array(2 * log.capacity);
    this.groupOf = new Int32Array(log.capacity);
    this.sorted = new Int32Array(log.capacity);
    this.starts = new Int32Array(log.capacity + 1);
  }

  keyOf(group: number): Int32Array {
    return this.keys.subarray(group * WINDOW_KEY_WORDS, (group + 1) * WINDOW_KEY_WORDS);
  }

  /** In their order in the log. */
  rowsOf(group: number): Int32Array {
    return this.sorted.subarray(this.starts[group], this.starts[group + 1]);
  }

  sort(view: number, rows: Int32Array, hashes: Int32Array): void {
    const { groupOf, sorted, starts } = this;
    this.assign(view, rows, hashes);
    for (let group = 1; group < this.count; group++) starts[group] += starts[group - 1];
    starts[this.count] = rows.length;
    for (let at = rows.length - 1; at >= 0; at--) sorted[--starts[groupOf[at]]] = rows[at];
  }

  /** Finds each row's group, and leaves the size of each in `starts`. */
  private assign(view: number, rows: Int32Array, hashes: Int32Array): void {
    const { buckets, groupOf, keys, starts } = this;
    const { words } = this.log;
    const mask = (buckets.length - 1) & (-1 >>> Math.clz32(2 * rows.length + 1));
    let count = 0;
    for (let at = 0; at < rows.length; at++) {
      writeWindowKey(view, words, rows[at] * ACTIVITY_WORDS, keys, count * WINDOW_KEY_WORDS);
      let bucket = hashes[rows[at]] & mask;
      while (buckets[bucket] !== 0 && !sameKey(keys, buckets[bucket] - 1, count)) bucket = (bucket + 1) & mask;
      if (buckets[bucket] === 0) {
        starts[count] = 0;
        buckets[bucket] = ++count;
      }
      groupOf[at] = buckets[bucket] - 1;
      starts[groupOf[at]]++;
    }
    buckets.fill(0, 0, mask + 1);
    this.count = count;
  }
}

function sameKey(keys: Int32Array, first: number, second: number): boolean {
  for (let word = 0; word < WINDOW_KEY_WORDS; word++) {
    if (keys[first * WINDOW_KEY_WORDS + word] !== keys[second * WINDOW_KEY_WORDS + word]) return false;
  }
  return true;
}
