import { InputError } from "../core/errors.ts";
import { Random } from "../core/random.ts";
import type { Features } from "../model/predictor.ts";
import { joined, rowIndices } from "../table/arrays.ts";
import { rowGroups } from "../table/repeats.ts";
import type { Truth } from "./scores.ts";

/** Row indices, ascending. A side is empty when there are too few distinct rows, groups or times to fill it. */
export interface Split {
  readonly train: Int32Array;
  readonly test: Int32Array;
  /** Rows left out of `test` because they repeat a training row, which happens in time-ordered and grouped splits. */
  readonly repeatsLeftOut: number;
}

export const SPLIT_MODES = ["stratified", "random", "time", "grouped"] as const;
export type SplitMode = (typeof SPLIT_MODES)[number];

export interface SplitOptions {
  /**
   * `stratified` (the default) keeps class shares equal and copies of a row together. `random` keeps class shares equal
   * and lets copies fall on both sides, as most papers do. `time` tests on rows later than all training rows. `grouped`
   * keeps rows with the same key together.
   */
  readonly mode?: SplitMode;
  /** One number for each row: its time (by default its position) or its group. */
  readonly keys?: ArrayLike<number>;
  readonly seed?: number;
}

/** A `TrainingSet` is one. */
export interface LabelledRows extends Truth {
  readonly features: Features;
}

/** Rows with equal features share a number. */
export function repeatGroups({ features }: LabelledRows): Int32Array {
  return rowGroups(features.columns, features.rows).groups;
}

/** Those of `rows` that have no copy among `others`, by the numbers of `repeatGroups`. */
export function rowsUnlike(rows: Int32Array, others: Int32Array, copies: Int32Array): Int32Array {
  const taken = new Uint8Array(copies.length);
  for (const row of others) taken[copies[row]] = 1;
  return rows.filter((row) => !taken[copies[row]]);
}

/** The rows of `features` that have no copy in `others`. */
export function rowsAbsentFrom(features: Features, others: Features): Int32Array {
  const rows = rowIndices(features.rows + others.rows);
  const both = features.columns.map((column, at) => joined(Float32Array, [column, others.columns[at]]));
  return rowsUnlike(rows.subarray(0, features.rows), rows.subarray(features.rows), rowGroups(both, rows.length).groups);
}

function firstWithSameKey(keys: ArrayLike<number>): Int32Array {
  const firsts = new Map<number, number>();
  return rowIndices(keys.length).map((row) => {
    if (!firsts.has(keys[row])) firsts.set(keys[row], row);
    return firsts.get(keys[row]) ?? row;
  });
}

/**
 * Deals groups of rows into parts of the given shares, largest groups first, each to the part that is shortest of the
 * group's classes. `firsts` names each row's group by its first row.
 */
function dealGroups(firsts: Int32Array, truth: Truth, shares: readonly number[], seed: number): Int32Array {
  const { labels, classCount } = truth;
  const sizes = new Int32Array(labels.length);
  const next = new Int32Array(labels.length).fill(-1);
  const classRows = new Float64Array(classCount);
  for (let row = 0; row < labels.length; row++) {
    sizes[firsts[row]]++;
    classRows[labels[row]]++;
    if (firsts[row] === row) continue;
    next[row] = next[firsts[row]];
    next[firsts[row]] = row;
  }
  const groups = new Random(seed).shuffle(firsts.filter((first, row) => first === row));
  const repeated = groups.filter((first) => sizes[first] > 1).sort((a, b) => sizes[b] - sizes[a]);

  const parts = new Int32Array(labels.length);
  const dealt = shares.map(() => ({ rows: 0, byClass: new Float64Array(classCount) }));
  const fullness = (first: number, part: number): number => {
    const { rows, byClass } = dealt[part];
    // The part's size only breaks ties, so that the first rows of rare classes do not all go to one part.
    let sum = (1e-9 * rows) / labels.length;
    for (let row = first; row >= 0; row = next[row]) {
      sum += (byClass[labels[row]] + sizes[first] / 2) / classRows[labels[row]];
    }
    return sum / shares[part];
  };
  const deal = (first: number): void => {
    let emptiest = 0;
    for (let part = 1; part < shares.length; part++) {
      if (fullness(first, part) < fullness(first, emptiest)) emptiest = part;
    }
    dealt[emptiest].rows += sizes[first];
    for (let row = first; row >= 0; row = next[row]) {
      parts[row] = emptiest;
      dealt[emptiest].byClass[labels[row]]++;
    }
  };
  repeated.forEach(deal);
  groups.filter((first) => sizes[first] === 1).forEach(deal);
  return parts;
}

/** Cuts rows into successive periods of the given shares. Rows with equal times stay together. */
function cutByTime(times: ArrayLike<number>, shares: readonly number[]): Int32Array {
  const sorted = Float64Array.from(times).sort();
  if (Number.isNaN(sorted.at(-1))) throw new InputError("a time-ordered split needs a time in every row");
  let reached = 0;
  const starts = shares.map((share) => {
    reached += share;
    return sorted[Math.round((reached - share) * sorted.length)];
  });
  return rowIndices(times.length).map((row) => starts.findLastIndex((start) => times[row] >= start));
}

function dealRows(data: LabelledRows, shares: readonly number[], options: SplitOptions): Int32Array {
  const { mode = "stratified", keys, seed = 0 } = options;
  if (keys && keys.length !== data.labels.length) throw new InputError("a split needs one key for each row");
  switch (mode) {
    case "stratified":
      return dealGroups(firstWithSameKey(repeatGroups(data)), data, shares, seed);
    case "random":
      return dealGroups(rowIndices(data.labels.length), data, shares, seed);
    case "time":
      return cutByTime(keys ?? rowIndices(data.labels.length), shares);
    case "grouped":
      if (!keys) throw new InputError("a grouped split needs a group for each row");
      return dealGroups(firstWithSameKey(keys), data, shares, seed);
    default:
      throw new InputError(`"${mode}" is not a kind of split; choose from ${SPLIT_MODES.join(", ")}`);
  }
}

/** Takes out of the test side every row whose features also occur on the training side. */
function withoutRepeats(train: Int32Array, test: Int32Array, copies: Int32Array): Split {
  const fresh = rowsUnlike(test, train, copies);
  return { train, test: fresh, repeatsLeftOut: test.length - fresh.length };
}

function testOnParts(data: LabelledRows, shares: number[], firstTested: number, options: SplitOptions): Split[] {
  const parts = dealRows(data, shares, options);
  const rows = rowIndices(parts.length);
  const copies = options.mode === "time" || options.mode === "grouped" ? repeatGroups(data) : undefined;
  return [...shares.keys()].slice(firstTested).map((part) => {
    const train = rows.filter((row) => (options.mode === "time" ? parts[row] < part : parts[row] !== part));
    const test = rows.filter((row) => parts[row] === part);
    return copies ? withoutRepeats(train, test, copies) : { train, test, repeatsLeftOut: 0 };
  });
}

/** One split with about `testShare` of the rows on the test side. */
export function holdoutSplit(data: LabelledRows, testShare: number, options: SplitOptions = {}): Split {
  if (!(testShare > 0 && testShare < 1)) throw new InputError("the test share must lie between 0 and 1, such as 0.2");
  return testOnParts(data, [1 - testShare, testShare], 1, options)[0];
}

/** Cross-validation folds. By time, rows are cut into `count + 1` periods and each but the first is tested on its past. */
export function foldSplits(data: LabelledRows, count: number, options: SplitOptions = {}): Split[] {
  if (!Number.isInteger(count) || count < 2) throw new InputError("cross-validation needs 2 or more folds");
  const untested = options.mode === "time" ? 1 : 0;
  return testOnParts(data, new Array(count + untested).fill(1 / (count + untested)), untested, options);
}
