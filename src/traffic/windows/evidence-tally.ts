import { type ActivityLog, COUNTS, Count, evidentPackets } from "./activity.ts";
import { evidence, WINDOW_LENGTHS } from "./window-lengths.ts";

export const TALLY_CELLS = 1 << 20;
/** Replaces the hash of a row that a summary already holds. */
export const SUMMARISED = -1;
/** Few cells stay in the processor's cache. A lower bar needs more, or most rows would pass by collisions. */
const CELLS_PER_KEY = 1;
const ENOUGH = 255;
/** With more rows passing than this, a second tally costs less than grouping them. */
const CROWDED = 4096;
/** Brings down the bits of a hash that the first cell ignores. */
const SECOND_CELL_SHIFT = 10;

/** What a summary of these rows would give as its `evidence`. */
export function evidenceOf(log: ActivityLog, rows: Int32Array, view: number, length: number): number {
  const { counts, firstInWindow } = log;
  let [conversations, requests, packets, samples] = [0, 0, 0, 0];
  for (let at = 0; at < rows.length; at++) {
    const first = rows[at] * COUNTS;
    conversations += (firstInWindow[rows[at]] >> length) & 1;
    requests += counts[first + Count.requests];
    packets += counts[first + Count.packets];
    samples += counts[first + Count.samples];
  }
  return evidence(WINDOW_LENGTHS[length], view, conversations, requests, evidentPackets(packets, samples));
}

/** Sums log rows' evidence by key hash. Collisions only overstate it, so no key that has enough is passed over. */
export class EvidenceTally {
  private readonly cells = new Uint8Array(TALLY_CELLS);
  private readonly passed: Int32Array;
  /** What each row added to its cell. */
  private readonly weights: Uint8Array;

  constructor(private readonly log: ActivityLog) {
    this.passed = new Int32Array(log.capacity);
    this.weights = new Uint8Array(log.capacity);
  }

  /** The rows from `from` on whose keys have `leastEvidence`, or are among `known`. Valid until the next call. */
  sift(
    view: number,
    length: number,
    hashes: Int32Array,
    from: number,
    known: readonly number[],
    leastEvidence: number,
  ): Int32Array {
    const { cells, passed } = this;
    const to = this.log.rows;
    const mask =
      (TALLY_CELLS - 1) & (-1 >>> Math.clz32((CELLS_PER_KEY / leastEvidence ** 2) * (to - from + known.length + 1)));
    for (const hash of known) cells[hash & mask] = ENOUGH;
    let count = 0;
    if (this.addRows(view, length, hashes, from, mask, ENOUGH / leastEvidence) || known.length > 0) {
      for (let row = from; row < to; row++) {
        if (cells[hashes[row] & mask] === ENOUGH && hashes[row] !== SUMMARISED) passed[count++] = row;
      }
    }
    cells.fill(0, 0, mask + 1);
    const rows = passed.subarray(0, count);
    return leastEvidence < 1 && count > CROWDED ? this.siftAgain(rows, hashes, known) : rows;
  }

  /** Where two conversations are enough, any two forged sources that share a cell pass. Few share a second. */
  private siftAgain(rows: Int32Array, hashes: Int32Array, known: readonly number[]): Int32Array {
    const { cells, weights } = this;
    const knownCells = new Set(known.map((hash) => hash % TALLY_CELLS));
    for (let at = 0; at < rows.length; at++) {
      const cell = hashes[rows[at]] >>> SECOND_CELL_SHIFT;
      cells[cell] = Math.min(cells[cell] + weights[rows[at]], ENOUGH);
    }
    let count = 0;
    for (let at = 0; at < rows.length; at++) {
      const hash = hashes[rows[at]];
      if (cells[hash >>> SECOND_CELL_SHIFT] === ENOUGH || knownCells.has(hash % TALLY_CELLS)) rows[count++] = rows[at];
    }
    cells.fill(0);
    return rows.subarray(0, count);
  }

  /** Returns whether any cell filled. */
  private addRows(
    view: number,
    length: number,
    hashes: Int32Array,
    from: number,
    mask: number,
    scale: number,
  ): boolean {
    const { cells, weights } = this;
    const { firstInWindow, rows } = this.log;
    const amounts = this.log.evidentAmounts();
    const perConversation = Math.min(ENOUGH, Math.ceil(evidence(WINDOW_LENGTHS[length], view, 1, 0, 0) * scale)) | 0;
    const perRequest = evidence(WINDOW_LENGTHS[length], view, 0, 1, 0) * scale;
    const perPacket = evidence(WINDOW_LENGTHS[length], view, 0, 0, 1) * scale;
    let filled = false;
    for (let row = from; row < rows; row++) {
      if (hashes[row] === SUMMARISED) continue;
      const cell = hashes[row] & mask;
      let weight = ((firstInWindow[row] >> length) & 1) * perConversation;
      if (perPacket > 0) {
        const amount = amounts[2 * row] * perRequest + amounts[2 * row + 1] * perPacket;
        weight += amount >= ENOUGH ? ENOUGH : (amount | 0) + 1;
      }
      weights[row] = Math.min(weight, ENOUGH);
      const sum = cells[cell] + weight;
      if (sum >= ENOUGH) filled = true;
      cells[cell] = Math.min(sum, ENOUGH);
    }
    return filled;
  }
}
