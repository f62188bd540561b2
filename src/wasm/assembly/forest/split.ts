import { nthMark, packMarks } from "./marks";
import {
  binCounts,
  binDraws,
  binKeys,
  binList,
  categorical,
  columnOf,
  constantUntil,
  drawnWeight,
  draws,
  histogram,
  lefts,
  MISSING_BIN,
  OUT_OF_BAG,
  occupied,
  offered,
  order,
  probes,
  randomBelow,
  SEGMENT_BYTES,
  sides,
  totals,
  word,
} from "./state";

/** A probe is a row that helps choose the split: its index, its class's offset within a bin, and its weight. */
const PROBE_BYTES: usize = 12;
const TINY: f32 = 1e-20;

let offeredCount: i32 = 0;
let featuresPerNode: i32 = 0;
let minLeaf: i32 = 0;
let randomCuts: bool = false;

let probesEnd: usize = 0;
let probeDraws: i32 = 0;
let probedAll: bool = false;
/** The size of a bin: one float for each class in the node, padded to whole vectors. */
let binBytes: usize = 0;
let nodeClasses: i32 = 0;
let listed: i32 = 0;
let bestImpurity: f32 = 0;

/** The chosen split, whose `sides` hold 255 for each bin that goes left and 0 for the others. */
export let bestFeature: i32 = 0;
export let bestBin: i32 = 0;
export let bestGain: f32 = 0;

export function configureSplits(features: i32, perNode: i32, leaf: i32, random: bool): void {
  offeredCount = features;
  featuresPerNode = perNode;
  minLeaf = leaf;
  randomCuts = random;
}

/** Takes every row of a short segment, and at most `limit` evenly spaced rows of a long one, weighted up to match. */
function takeProbes(start: i32, first: usize, last: usize, limit: i32): void {
  let probe = probes;
  let position = start;
  let lane: i32 = -1;
  let laneClass = OUT_OF_BAG;
  let total: f32 = 0;
  let drawn = 0;
  probedAll = true;
  for (let segment = first; segment < last; segment += SEGMENT_BYTES) {
    const label = load<i32>(segment);
    const length = load<i32>(segment, 4);
    if (label === OUT_OF_BAG) break;
    if (label !== laneClass) {
      laneClass = label;
      total = 0;
      if ((++lane & 3) === 0) v128.store(word(totals, lane), f32x4.splat(0));
    }
    const stride = length > limit ? (length - 1) / limit + 1 : 1;
    if (stride > 1) probedAll = false;
    const end = word(order, position + length);
    for (let at = word(order, position + (stride > 1 ? randomBelow(stride) : 0)); at < end; at = word(at, stride)) {
      const row = load<i32>(at);
      const weight = inline.always(drawnWeight(row)) * f32(stride);
      store<i32>(probe, row);
      store<i32>(probe, lane << 2, 4);
      store<f32>(probe, weight, 8);
      probe += PROBE_BYTES;
      total += weight;
      drawn += load<i32>(word(draws, row));
    }
    store<f32>(word(totals, lane), total);
    position += length;
  }
  probesEnd = probe;
  probeDraws = drawn;
  nodeClasses = lane + 1;
  binBytes = usize((lane + 4) >> 2) << 4;
}

function fillHistogram(column: usize): void {
  const end = probesEnd;
  const bins = histogram;
  const size = binBytes;
  const marks = occupied;
  for (let probe = probes; probe < end; probe += PROBE_BYTES) {
    const bin = usize(load<u8>(column + load<usize>(probe)));
    const cell = bins + bin * size + load<usize>(probe, 4);
    store<f32>(cell, load<f32>(cell) + load<f32>(probe, 8));
    store<u8>(marks + bin, 255);
  }
}

function countDraws(column: usize): void {
  for (let at = 0; at < listed; at++) store<i32>(word(binDraws, listedBin(at)), 0);
  for (let probe = probes; probe < probesEnd; probe += PROBE_BYTES) {
    const row = load<i32>(probe);
    const cell = word(binDraws, load<u8>(column + usize(row)));
    store<i32>(cell, load<i32>(cell) + load<i32>(word(draws, row)));
  }
}

/** Most nodes are small, so all later work visits only the bins that hold a row. */
function listOccupied(binCount: i32): void {
  const marks = occupied;
  const list = binList;
  const missing = load<u8>(marks, MISSING_BIN) !== 0;
  let count: usize = 0;
  store<u8>(marks, 0, MISSING_BIN);
  for (let base = 0; base < binCount; base += 64) {
    const at = marks + usize(base);
    const low = u32(i8x16.bitmask(v128.load(at)) | (i8x16.bitmask(v128.load(at, 16)) << 16));
    const high = u32(i8x16.bitmask(v128.load(at, 32)) | (i8x16.bitmask(v128.load(at, 48)) << 16));
    for (let mask = u64(low) | (u64(high) << 32); mask !== 0; mask &= mask - 1) {
      const bin = usize(base) + usize(ctz(mask));
      store<u8>(list + count++, bin);
      store<u8>(marks + bin, 0);
    }
  }
  store<u8>(list + count, MISSING_BIN);
  listed = i32(count) + i32(missing);
}

function listedBin(index: i32): i32 {
  return load<u8>(binList + usize(index));
}

function cellsOf(index: i32): usize {
  return histogram + usize(listedBin(index)) * binBytes;
}

function clearHistogram(): void {
  for (let lanes: usize = 0; lanes < binBytes; lanes += 16) {
    for (let at = 0; at < listed; at++) v128.store(inline.always(cellsOf(at)) + lanes, f32x4.splat(0));
  }
}

/** The sum of the four lanes, in every lane. */
function spread(vector: v128): v128 {
  const pairs = f32x4.add(vector, f32x4.shuffle(vector, vector, 2, 3, 0, 1));
  return f32x4.add(pairs, f32x4.shuffle(pairs, pairs, 1, 0, 3, 2));
}

function sumOf(cells: usize): f32 {
  let sum = f32x4.splat(0);
  for (let lanes: usize = 0; lanes < binBytes; lanes += 16) sum = f32x4.add(sum, v128.load(cells + lanes));
  return f32x4.extract_lane(spread(sum), 0);
}

/** Each class's part of the weighted Gini impurity, in a form that keeps its precision in a nearly pure node. */
function gini(weights: v128, sum: v128): v128 {
  return f32x4.div(f32x4.mul(weights, f32x4.sub(sum, weights)), f32x4.add(sum, f32x4.splat(TINY)));
}

function remainder(total: v128, left: v128): v128 {
  return f32x4.pmax(f32x4.sub(total, left), f32x4.splat(0));
}

/** The impurity left by parting `lefts` from the rest of the node. */
function impurityOfLefts(): f32 {
  let leftSum = f32x4.splat(0);
  let rightSum = leftSum;
  let impurity = leftSum;
  for (let lanes: usize = 0; lanes < binBytes; lanes += 16) {
    const left = v128.load(lefts + lanes);
    leftSum = f32x4.add(leftSum, left);
    rightSum = f32x4.add(rightSum, inline.always(remainder(v128.load(totals + lanes), left)));
  }
  leftSum = inline.always(spread(leftSum));
  rightSum = inline.always(spread(rightSum));
  for (let lanes: usize = 0; lanes < binBytes; lanes += 16) {
    const left = v128.load(lefts + lanes);
    const right = inline.always(remainder(v128.load(totals + lanes), left));
    impurity = f32x4.add(impurity, f32x4.add(inline.always(gini(left, leftSum)), inline.always(gini(right, rightSum))));
  }
  return f32x4.extract_lane(inline.always(spread(impurity)), 0);
}

/** Sets `lefts` to the sum of the first `count` listed bins. */
function sumLefts(count: i32): void {
  for (let lanes: usize = 0; lanes < binBytes; lanes += 16) {
    let sum = f32x4.splat(0);
    for (let at = 0; at < count; at++) sum = f32x4.add(sum, v128.load(inline.always(cellsOf(at)) + lanes));
    v128.store(lefts + lanes, sum);
  }
}

/** Tries sending the first `from` to `to` listed bins left. Returns the number that beats the best so far, or 0. */
function scanCuts(from: i32, to: i32): i32 {
  let best = bestImpurity;
  let bestCut = 0;
  sumLefts(from - 1);
  if (binBytes === 16) {
    const total = v128.load(totals);
    let left = v128.load(lefts);
    for (let cut = from; cut <= to; cut++) {
      left = f32x4.add(left, v128.load(histogram + (usize(listedBin(cut - 1)) << 4)));
      const right = inline.always(remainder(total, left));
      const parts = inline.always(f32x4.add(gini(left, spread(left)), gini(right, spread(right))));
      const impurity = f32x4.extract_lane(inline.always(spread(parts)), 0);
      bestCut = select(cut, bestCut, impurity < best);
      best = reinterpret<f32>(select(reinterpret<i32>(impurity), reinterpret<i32>(best), impurity < best));
    }
  } else {
    for (let cut = from; cut <= to; cut++) {
      const cells = inline.always(cellsOf(cut - 1));
      for (let lanes: usize = 0; lanes < binBytes; lanes += 16) {
        v128.store(lefts + lanes, f32x4.add(v128.load(lefts + lanes), v128.load(cells + lanes)));
      }
      const impurity = impurityOfLefts();
      if (impurity >= best) continue;
      best = impurity;
      bestCut = cut;
    }
  }
  bestImpurity = best;
  return bestCut;
}

/** How many listed bins it takes to fill a leaf, counting from one end. */
function binsForLeaf(first: i32, step: i32): i32 {
  let count = 1;
  if (minLeaf === 1) return count;
  for (let drawn = 0; count < listed; count++) {
    drawn += load<i32>(word(binDraws, listedBin(first + step * (count - 1))));
    if (drawn >= minLeaf) break;
  }
  return count;
}

function fillSides(value: i32): void {
  for (let at: usize = 0; at < 256; at += 16) v128.store(sides + at, i8x16.splat(i8(value)));
}

function heavierSide(): i32 {
  return sumOf(lefts) > sumOf(totals) * 0.5 ? 255 : 0;
}

/** Bins that no probe fell in follow the heavier side, apart from those that a threshold decides. */
function keepSplit(feature: i32, cut: i32): void {
  sumLefts(cut);
  const unseen = heavierSide();
  bestFeature = feature;
  if (load<u8>(categorical + usize(feature))) {
    bestBin = -1;
    fillSides(unseen);
    for (let at = 0; at < listed; at++) store<u8>(sides + usize(listedBin(at)), at < cut ? 255 : 0);
    return;
  }
  const next = listedBin(cut);
  bestBin = next === MISSING_BIN ? MISSING_BIN - 1 : (listedBin(cut - 1) + next - 1) >> 1;
  const missing = listedBin(0) === MISSING_BIN ? 255 : listedBin(listed - 1) === MISSING_BIN ? 0 : unseen;
  store<u8>(sides, missing, MISSING_BIN);
}

/** Looks for a cut of the list as it is ordered now. `least` bins at least go left. */
function tryCuts(feature: i32, least: i32): void {
  let from = max(least, binsForLeaf(0, 1));
  let to = listed - binsForLeaf(listed - 1, -1);
  if (from > to) return;
  if (randomCuts) {
    from += randomBelow(to - from + 1);
    to = from;
  }
  const cut = scanCuts(from, to);
  if (cut > 0) keepSplit(feature, cut);
}

/** Orders categories by their share of one class, which for two classes puts the best set at the front. */
function sortCategories(): void {
  const lane = usize(randomBelow(nodeClasses)) << 2;
  for (let next = 0; next < listed; next++) {
    const bin = listedBin(next);
    const cells = cellsOf(next);
    const key = randomCuts ? f32(randomBelow(1 << 20)) : load<f32>(cells + lane) / (sumOf(cells) + TINY);
    let at = next;
    for (; at > 0 && load<f32>(word(binKeys, at - 1)) > key; at--) {
      store<f32>(word(binKeys, at), load<f32>(word(binKeys, at - 1)));
      store<u8>(binList + usize(at), listedBin(at - 1));
    }
    store<f32>(word(binKeys, at), key);
    store<u8>(binList + usize(at), bin);
  }
}

function tryThresholds(feature: i32): void {
  const eitherSide = listed > 2 && listedBin(listed - 1) === MISSING_BIN;
  const onlyLeft = eitherSide && randomCuts && randomBelow(2) === 0;
  if (!onlyLeft) tryCuts(feature, 1);
  if (!eitherSide || randomCuts !== onlyLeft) return;
  for (let at = listed - 1; at > 0; at--) store<u8>(binList + usize(at), listedBin(at - 1));
  store<u8>(binList, MISSING_BIN);
  tryCuts(feature, 2);
}

/** Sets `lefts` to the sum of the probes up to `lastBin`. Their classes are in order, so one sum runs at a time. */
function sumProbesUpTo(column: usize, lastBin: i32): void {
  const end = probesEnd;
  const sums = lefts;
  let sum = f32x4.splat(0);
  let lane: usize = 0;
  v128.store(sums + binBytes - 16, sum);
  for (let probe = probes; probe < end; probe += PROBE_BYTES) {
    const own = load<usize>(probe, 4);
    const weight = load<i32>(probe, 8) & -i32(i32(load<u8>(column + load<usize>(probe))) <= lastBin);
    sum = f32x4.add(v128.and(sum, i32x4.splat(-i32(own === lane))), i32x4.splat(weight));
    v128.store32_lane(sums + own, sum, 0);
    lane = own;
  }
}

/**
 * One cut needs no histogram, only the bins that hold a row. This draws the cut that `tryThresholds` would, and returns
 * false to leave missing values to it.
 */
function tryRandomThreshold(feature: i32): bool {
  const column = columnOf(feature);
  const marks = occupied;
  for (let probe = probes, end = probesEnd; probe < end; probe += PROBE_BYTES) {
    store<u8>(marks + load<u8>(column + load<usize>(probe)), 255);
  }
  if (load<u8>(marks, MISSING_BIN)) return false;
  const rank = randomBelow(packMarks(marks, binList) - 1);
  const lastBin = nthMark(binList, rank);
  sumProbesUpTo(column, lastBin);
  const impurity = impurityOfLefts();
  if (impurity >= bestImpurity) return true;
  bestImpurity = impurity;
  bestFeature = feature;
  bestBin = (lastBin + nthMark(binList, rank + 1) - 1) >> 1;
  store<u8>(sides, heavierSide(), MISSING_BIN);
  return true;
}

/** Far quicker than a histogram, which is at its slowest when every probe adds to one cell. */
function isConstant(column: usize): bool {
  const end = probesEnd;
  const bin = load<u8>(column + load<usize>(probes));
  for (let probe = probes; probe < end; probe += PROBE_BYTES) {
    if (load<u8>(column + load<usize>(probe)) !== bin) return false;
  }
  return true;
}

function tryFeature(feature: i32, end: i32): void {
  const column = columnOf(feature);
  if (isConstant(column)) {
    // Nodes grow in the order of their rows, so those that start before this one's end are its descendants.
    if (probedAll) store<i32>(word(constantUntil, feature), end);
    return;
  }
  if (randomCuts && minLeaf === 1 && !load<u8>(categorical + usize(feature)) && tryRandomThreshold(feature)) return;
  fillHistogram(column);
  listOccupied(load<u8>(binCounts + usize(feature)));
  if (minLeaf > 1) countDraws(column);
  if (load<u8>(categorical + usize(feature))) {
    sortCategories();
    tryCuts(feature, 1);
  } else tryThresholds(feature);
  clearHistogram();
}

/** Draws features without replacement, and goes on past the quota until one of them can split the node. */
function tryFeatures(start: i32, end: i32): void {
  for (let drawn = 0; drawn < offeredCount && (drawn < featuresPerNode || bestFeature < 0); drawn++) {
    const slot = word(offered, drawn + randomBelow(offeredCount - drawn));
    const feature = load<i32>(slot);
    store<i32>(slot, load<i32>(word(offered, drawn)));
    store<i32>(word(offered, drawn), feature);
    if (start >= load<i32>(word(constantUntil, feature))) tryFeature(feature, end);
  }
}

function markThreshold(): void {
  const missing = load<u8>(sides, MISSING_BIN);
  const last = i8x16.splat(i8(bestBin));
  let bins = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  for (let at: usize = 0; at < 256; at += 16) {
    v128.store(sides + at, i8x16.le_u(bins, last));
    bins = i8x16.add(bins, i8x16.splat(16));
  }
  store<u8>(sides, missing, MISSING_BIN);
}

/** Chooses a split for the rows from `start` to `end`, whose segments run from `first` to `last`. */
export function findSplit(start: i32, end: i32, first: usize, last: usize, probeLimit: i32): bool {
  takeProbes(start, first, last, probeLimit);
  bestFeature = -1;
  bestImpurity = f32.MAX_VALUE;
  if (probeDraws >= 2 * minLeaf) tryFeatures(start, end);
  if (bestFeature < 0) return probedAll ? false : findSplit(start, end, first, last, i32.MAX_VALUE);
  sumLefts(0);
  bestGain = max<f32>(0, impurityOfLefts() - bestImpurity);
  if (bestBin >= 0) markThreshold();
  return true;
}
