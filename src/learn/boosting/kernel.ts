/** A sampled row, or a sum of them: hessian, gradient, count of original rows, and the row's or bin's number. */
export const RECORD_BYTES = 16;
/** A histogram slot: hessian and gradient. */
export const SLOT_BYTES = 8;
/** Histograms interleave this many features, which are then scanned together. */
export const LANES = 4;
/** A group of features: its number of bins, whether any has missing values, and each one's commonest slot. */
export const GROUP_WORDS = 6;
/** Leaves are numbered with one byte. */
export const MAX_LEAVES = 256;

/**
 * The words of a split. `set` has a bit for each bin that goes right; for a quantity those are the `span` bins from
 * `low`. Split n moves rows from `leaf` to leaf n + 1.
 */
export const Split = { set: 0, column: 8, leaf: 9, low: 10, span: 11, feature: 12, gain: 13, words: 16 } as const;

type Address = number;

/** `first` and `end` bound a run of records. Gradients and hessians are quantised unless `sampleRows` just wrote them. */
export interface BoostingKernel {
  /** Adds one to the length of each row whose bin is not the commonest. */
  countEntries(column: Address, rows: number, commonest: number, lengths: Address): void;
  /** Appends the slot of each such row's bin at the row's cursor, in 16 bits or in 32. */
  writeNarrowEntries(column: Address, rows: number, commonest: number, slots: Address, cursors: Address): void;
  writeWideEntries: BoostingKernel["writeNarrowEntries"];

  /** The summed sizes of one class's gradients, estimated from one run of 64 rows in every `step`. */
  sumResiduals(
    probabilities: Address,
    labels: Address,
    weights: Address,
    rows: number,
    label: number,
    step: number,
  ): number;
  /**
   * Draws each row with chance `weight * (perWeight + perGradient * |residual|)`, or always if its residual is above
   * `certainAbove`, and divides its gradient and hessian by that chance. Returns how many records it wrote.
   */
  sampleRows(
    probabilities: Address,
    labels: Address,
    weights: Address,
    counts: Address,
    rows: number,
    label: number,
    perWeight: number,
    perGradient: number,
    certainAbove: number,
    secondOrder: boolean,
    seed: number,
    spare: Address,
    records: Address,
  ): number;
  /** Turns gradients and hessians into integers whose sums fit 32 bits, and returns the factor. */
  quantise(first: Address, end: Address, totals: Address): number;
  /** The hessian of records that were sampled without `secondOrder`. */
  newtonHessian(first: Address, end: Address, probabilities: Address): number;

  /** Clears the histogram and adds the records to the slots that their rows list. */
  addNarrowRows(first: Address, end: Address, starts: Address, histogram: Address, bytes: number): void;
  addWideRows: BoostingKernel["addNarrowRows"];
  /** Recovers each feature's commonest slot from the totals. */
  completeHistogram(histogram: Address, groups: Address, groupCount: number, gradient: number, hessian: number): void;
  subtractHistogram(parent: Address, child: Address, bytes: number): void;
  /** Writes the score of each lane's best cut, or 0. */
  rateFeatures(
    histogram: Address,
    groups: Address,
    groupCount: number,
    gradient: number,
    hessian: number,
    l1: number,
    l2: number,
    leastHessian: number,
    scores: Address,
  ): void;

  /** Sums the records by bin and lists the bins that have any. Returns the list's length. */
  listRows(first: Address, end: Address, column: Address, bins: number, list: Address): number;
  /** The same from one lane of a histogram, with a count of 1 for each bin. */
  listBins(slot: Address, bins: number, list: Address): number;
  sortByStep(list: Address, length: number, smoothing: number, keys: Address): void;
  /** The score of the list's best prefix, or 0. `result` gets its three sums and its length. */
  bestCut(
    list: Address,
    length: number,
    gradient: number,
    hessian: number,
    count: number,
    l1: number,
    l2: number,
    leastHessian: number,
    leastCount: number,
    result: Address,
  ): number;
  /** Keeps the records' order on each side. Returns where the right side starts. */
  partition(first: Address, end: Address, column: Address, goesRight: Address, spare: Address): Address;

  /** Multiplies each row's probability by its leaf's factor. `rows` is a multiple of 32. */
  applyTree(
    splits: Address,
    splitCount: number,
    factors: Address,
    firstRow: number,
    rows: number,
    leaves: Address,
    probabilities: Address,
  ): void;
  normalise(probabilities: Address, classBytes: number, classes: number, rows: number): void;
}
