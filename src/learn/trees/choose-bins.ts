import { mix32 } from "../../core/random.ts";
import type { FeatureBins } from "../../model/trees/bins.ts";
import { countCodes } from "../../table/arrays.ts";
import type { TrainingSet } from "../learner.ts";

/** Thresholds come from about this many rows, and as many again shared equally among the classes. */
const SAMPLE_ROWS = 6000;
/** About the share of the sample that one bin holds. */
const MOST_COPIES = 48;
const NAN_BITS = 0x7fc00000;
const DIGITS = 2048;

/** The bits of a float, rearranged to compare as signed integers the way the floats do. It is its own inverse. */
function orderedBits(bits: number): number {
  return bits ^ ((bits >> 31) >>> 1);
}

function floatBits(values: Float32Array): Int32Array {
  return new Int32Array(values.buffer, values.byteOffset, values.length);
}

/** Floats that share their first 16 bits form a bucket. Buckets ascend with their values. */
const BUCKETS = 65_536;
function bucketOf(bits: number): number {
  return (orderedBits(bits) >> 16) + BUCKETS / 2;
}

/** The rows of a rare class are taken many times over, so that its values get bins of their own. */
function weightedSample({ labels, classCount }: TrainingSet): Int32Array {
  const size = Math.min(SAMPLE_ROWS, labels.length);
  const copies = Float64Array.from(countCodes(labels, classCount), (count) =>
    Math.min(MOST_COPIES, size / labels.length + size / (classCount * count)),
  );
  const rows: number[] = [];
  for (let row = 0; row < labels.length; row++) {
    for (let taken = (mix32(row + 1) >>> 0) / 2 ** 32; taken < copies[labels[row]]; taken++) rows.push(row);
  }
  return Int32Array.from(rows);
}

const digitStarts = new Int32Array(DIGITS);

function sortByDigit(keys: Int32Array, into: Int32Array, length: number, shift: number): void {
  const starts = digitStarts.fill(0);
  const sign = 1 << 31;
  for (let at = 0; at < length; at++) starts[((keys[at] ^ sign) >>> shift) & (DIGITS - 1)]++;
  for (let digit = 0, sum = 0; digit < DIGITS; digit++) {
    const count = starts[digit];
    starts[digit] = sum;
    sum += count;
  }
  for (let at = 0; at < length; at++) into[starts[((keys[at] ^ sign) >>> shift) & (DIGITS - 1)]++] = keys[at];
}

/** A threshold that parts two neighbouring floats. */
function between(low: number, high: number): number {
  const middle = Math.fround(low / 2 + high / 2);
  return middle < high ? middle : low;
}

/** The rows that a bin should hold, given that a value with more than that fills a bin alone. */
function binSize(counts: Int32Array, maxBins: number): number {
  let size = Number.POSITIVE_INFINITY;
  for (let known = -1; ; ) {
    let heavy = 0;
    let rest = 0;
    for (let at = 0; at < counts.length; at++) {
      if (counts[at] > size) heavy++;
      else rest += counts[at];
    }
    if (heavy === known) return size;
    known = heavy;
    size = rest / (maxBins - heavy);
  }
}

function placeThresholds(values: Float32Array, counts: Int32Array, maxBins: number): Float32Array {
  for (let size = values.length > maxBins ? binSize(counts, maxBins) : 0; ; size *= 1.04) {
    const thresholds: number[] = [];
    for (let at = 1, held = counts[0]; at < values.length; held += counts[at++]) {
      if (held + counts[at] / 2 < size) continue;
      thresholds.push(between(values[at - 1], values[at]));
      held = 0;
    }
    if (thresholds.length < maxBins) return Float32Array.from(thresholds);
  }
}

class ThresholdFinder {
  private readonly rows: Int32Array;
  private readonly keys: Int32Array;
  private readonly sorted: Int32Array;
  private readonly witnesses = new Int32Array(BUCKETS);

  constructor(rows: Int32Array) {
    this.rows = rows;
    this.keys = new Int32Array(rows.length + BUCKETS);
    this.sorted = new Int32Array(rows.length + BUCKETS);
  }

  find(column: Float32Array, maxBins: number): Float32Array {
    const bits = floatBits(column);
    let length = this.addSample(bits);
    if (bits.length > SAMPLE_ROWS) length = this.addWitnesses(bits, length);
    sortByDigit(this.keys, this.sorted, length, 0);
    sortByDigit(this.sorted, this.keys, length, 11);
    sortByDigit(this.keys, this.sorted, length, 22);
    const distinct = this.countRuns(length);
    return placeThresholds(new Float32Array(this.sorted.buffer, 0, distinct), this.keys.subarray(0, distinct), maxBins);
  }

  private addSample(bits: Int32Array): number {
    const { rows, keys } = this;
    for (let at = 0; at < rows.length; at++) keys[at] = orderedBits(bits[rows[at]]);
    return rows.length;
  }

  /** Adds one value from each bucket that any row falls in, so that a value is not lost for being rare. */
  private addWitnesses(bits: Int32Array, start: number): number {
    const { keys } = this;
    const witnesses = this.witnesses.fill(NAN_BITS);
    for (let row = 0; row < bits.length; row++) witnesses[bucketOf(bits[row])] = bits[row];
    let length = start;
    for (let at = 0; at < BUCKETS; at++) if (witnesses[at] !== NAN_BITS) keys[length++] = orderedBits(witnesses[at]);
    return length;
  }

  /** Leaves the distinct values in `sorted` and their counts in `keys`. */
  private countRuns(length: number): number {
    const { sorted, keys: counts } = this;
    const values = new Float32Array(sorted.buffer);
    let distinct = 0;
    for (let at = 0; at < length; at++) {
      sorted[distinct] = orderedBits(sorted[at]);
      if (distinct > 0 && values[distinct] === values[distinct - 1]) counts[distinct - 1]++;
      else if (Number.isFinite(values[distinct])) counts[distinct++] = 1;
    }
    return distinct;
  }
}

function commonestCategories(column: Float32Array, categoryCount: number, maxBins: number): Int32Array {
  const codes = Int32Array.from({ length: categoryCount }, (_, code) => code);
  if (categoryCount <= maxBins) return codes;
  const counts = new Int32Array(categoryCount);
  for (const code of column) if (code >= 0) counts[code]++;
  codes.sort((a, b) => counts[b] - counts[a] || a - b);
  return codes.slice(0, maxBins).sort();
}

/** Bins of about equal frequency for quantities, and one for each of the commonest categories. */
export function chooseBins(data: TrainingSet, maxBins: number): FeatureBins[] {
  const finder = new ThresholdFinder(weightedSample(data));
  const { columns, categoryCounts } = data.features;
  return columns.map((column, feature) =>
    categoryCounts[feature] > 0
      ? { categories: commonestCategories(column, categoryCounts[feature], maxBins) }
      : { thresholds: finder.find(column, maxBins) },
  );
}
