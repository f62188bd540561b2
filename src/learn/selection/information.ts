import { MISSING_BIN } from "../../model/trees/bins.ts";

const BINS = MISSING_BIN + 1;

/** A discrete variable: a code below `size` for each row. */
export interface Variable {
  readonly codes: Uint8Array | Int32Array;
  readonly size: number;
}

const total = (counts: Float64Array): number => counts.reduce((sum, count) => sum + count, 0);

/** In bits. */
function entropy(counts: Float64Array): number {
  const rows = total(counts);
  return counts.reduce((sum, count) => (count > 0 ? sum - (count / rows) * Math.log2(count / rows) : sum), 0);
}

/** Row-major by `x`. Row `i` stands for `copies[i]` rows. */
function jointCounts(x: Variable, y: Variable, copies?: Int32Array): Float64Array {
  const counts = new Float64Array(x.size * y.size);
  for (let row = 0; row < x.codes.length; row++)
    counts[x.codes[row] * y.size + y.codes[row]] += copies ? copies[row] : 1;
  return counts;
}

/** 2·I(X;Y) / (H(X) + H(Y)): 0 for independent variables, 1 when each decides the other. */
export function symmetricUncertainty(x: Variable, y: Variable, copies?: Int32Array): number {
  const joint = jointCounts(x, y, copies);
  const ofX = new Float64Array(x.size);
  const ofY = new Float64Array(y.size);
  joint.forEach((count, cell) => {
    ofX[Math.floor(cell / y.size)] += count;
    ofY[cell % y.size] += count;
  });
  const separate = entropy(ofX) + entropy(ofY);
  return separate > 0 ? Math.max(0, (2 * (separate - entropy(joint))) / separate) : 0;
}

/** Fayyad and Irani's rule: a cut stays if the information that it gains pays for describing it. */
function paysForItself(left: Float64Array, right: Float64Array, whole: Float64Array): boolean {
  const classesIn = (counts: Float64Array): number => counts.filter((count) => count > 0).length;
  const cost = (counts: Float64Array): number => classesIn(counts) * entropy(counts);
  const gain = bitsOf(whole) - bitsOf(left) - bitsOf(right);
  const description = Math.log2(3 ** classesIn(whole) - 2) - cost(whole) + cost(left) + cost(right);
  return gain > Math.log2(total(whole) - 1) + description;
}

function bitsOf(counts: Float64Array): number {
  return total(counts) * entropy(counts);
}

/** The bins from `start` to `end` that begin an interval. `before[b]` counts each class in the bins below `b`. */
function findCuts(before: readonly Float64Array[], start: number, end: number): number[] {
  const between = (from: number, to: number) => before[to].map((count, label) => count - before[from][label]);
  let best = { cut: 0, bits: Number.POSITIVE_INFINITY };
  for (let cut = start + 1; cut < end; cut++) {
    const rowsBefore = total(before[cut]);
    if (rowsBefore === total(before[cut - 1]) || rowsBefore === total(before[end])) continue;
    const bits = bitsOf(between(start, cut)) + bitsOf(between(cut, end));
    if (bits < best.bits) best = { cut, bits };
  }
  const { cut } = best;
  if (cut === 0 || !paysForItself(between(start, cut), between(cut, end), between(start, end))) return [];
  return [...findCuts(before, start, cut), cut, ...findCuts(before, cut, end)];
}

/** Merges a quantity's bins into the intervals that tell the classes apart. Missing values stay on their own. */
export function discretise(bins: Uint8Array, classes: Variable, copies?: Int32Array): Variable {
  const joint = jointCounts({ codes: bins, size: BINS }, classes, copies);
  const before = [new Float64Array(classes.size)];
  for (let bin = 0; bin < MISSING_BIN; bin++) {
    before.push(before[bin].map((count, label) => count + joint[bin * classes.size + label]));
  }
  const cuts = [...findCuts(before, 0, MISSING_BIN), MISSING_BIN];
  const intervals = new Uint8Array(BINS);
  for (const [at, cut] of cuts.entries()) intervals.fill(at + 1, cut);
  const codes = new Uint8Array(bins.length);
  for (let row = 0; row < bins.length; row++) codes[row] = intervals[bins[row]];
  return { codes, size: cuts.length + 1 };
}
