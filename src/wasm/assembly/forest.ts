// Grows one classification tree on binned rows. Forests of every kind call it with different options.
import { bestBin, bestFeature, bestGain, configureSplits, findSplit } from "./forest/split";
import {
  columnOf,
  constantUntil,
  copies,
  copyWeights,
  covers,
  drawnWeight,
  draws,
  drawTable,
  featureCount,
  frames,
  gains,
  labels,
  MISSING_BIN,
  nodes,
  OUT_OF_BAG,
  order,
  random64,
  rowCount,
  SEGMENT_BYTES,
  seedRandom,
  segments,
  sets,
  sides,
  spill,
  stratumCount,
  stratumEnds,
  termClasses,
  termValues,
  word,
} from "./forest/state";

export * from "./forest/state";

/** A frame is a node still to grow: its depth, then where its segments start. They end at the next frame's. */
const FRAME_BYTES: usize = 8;
const DRAW_TABLE_BITS: u64 = 12;

export let nodeCount: i32 = 0;
export let setCount: i32 = 0;
export let leafCount: i32 = 0;
export let termCount: i32 = 0;
export let outOfBagWeight: f64 = 0;
export let outOfBagRight: f64 = 0;
let segmentsEnd: usize = 0;

/** Draws each copy of each row the number of times that a random entry of `drawTable` says. Returns the total. */
export function drawSample(seed: u32): f64 {
  let bits: u64 = 0;
  let spare = 0;
  let total: i64 = 0;
  seedRandom(seed);
  for (let row = 0; row < rowCount; row++) {
    let drawn = 0;
    let copy = load<i32>(word(copies, row));
    do {
      if (spare-- === 0) {
        bits = inline.always(random64());
        spare = 4;
      }
      drawn += load<u8>(drawTable + usize(bits & ((1 << DRAW_TABLE_BITS) - 1)));
      bits >>= DRAW_TABLE_BITS;
    } while (--copy > 0);
    store<i32>(word(draws, row), drawn);
    total += drawn;
  }
  return f64(total);
}

function pushSegment(at: usize, label: i32, length: i32): usize {
  store<i32>(at, label);
  store<i32>(at, length, 4);
  return at + select<usize>(SEGMENT_BYTES, 0, length > 0);
}

/** Appends the rows from `start` to `end` that were drawn, or those that were not, to `order`. */
function collectRows(start: i32, end: i32, position: i32, drawn: bool): i32 {
  const source = draws;
  const target = order;
  let next = position;
  for (let row = start; row < end; row++) {
    store<i32>(word(target, next), row);
    next += i32((load<i32>(word(source, row)) !== 0) === drawn);
  }
  return next;
}

/** Keeps the first of the rows from `start` to `end` of `order`, and a random half of the others. */
function halve(start: i32, end: i32): i32 {
  let next = min(start + 1, end);
  for (let at = next; at < end; at++) {
    store<i32>(word(order, next), load<i32>(word(order, at)));
    next += i32(inline.always(random64()) >> 63);
  }
  return next;
}

function plantRoot(halfSample: bool, scoreOutOfBag: bool): void {
  let position = 0;
  let start = 0;
  segmentsEnd = segments;
  for (let stratum = 0; stratum < stratumCount; stratum++) {
    const end = load<i32>(word(stratumEnds, stratum));
    let next = collectRows(start, end, position, true);
    if (halfSample) next = halve(position, next);
    segmentsEnd = pushSegment(segmentsEnd, load<i32>(word(labels, start)), next - position);
    position = next;
    start = end;
  }
  if (!scoreOutOfBag) return;
  segmentsEnd = pushSegment(segmentsEnd, OUT_OF_BAG, collectRows(0, rowCount, position, false) - position);
}

/** Moves the rows from `start` to `end` to `left` and `right`, in order and with no branch. Returns the next `left`. */
function partRows(column: usize, start: usize, end: usize, leftStart: usize, rightStart: usize): usize {
  const table = sides;
  let left = leftStart;
  let right = rightStart;
  let at = start;
  for (; at + 16 <= end; at += 16) {
    const a = load<usize>(at);
    const b = load<usize>(at, 4);
    const c = load<usize>(at, 8);
    const d = load<usize>(at, 12);
    const stepA = usize(load<u8>(table + load<u8>(column + a))) & 4;
    const stepB = stepA + (usize(load<u8>(table + load<u8>(column + b))) & 4);
    const stepC = stepB + (usize(load<u8>(table + load<u8>(column + c))) & 4);
    const stepD = stepC + (usize(load<u8>(table + load<u8>(column + d))) & 4);
    store<usize>(left, a);
    store<usize>(left + stepA, b);
    store<usize>(left + stepB, c);
    store<usize>(left + stepC, d);
    store<usize>(right, a);
    store<usize>(right + 4 - stepA, b);
    store<usize>(right + 8 - stepB, c);
    store<usize>(right + 12 - stepC, d);
    left += stepD;
    right += 16 - stepD;
  }
  for (; at < end; at += 4) {
    const row = load<usize>(at);
    const step = usize(load<u8>(table + load<u8>(column + row))) & 4;
    store<usize>(left, row);
    store<usize>(right, row);
    left += step;
    right += 4 - step;
  }
  return left;
}

/** `memory.copy` leaves WebAssembly when the memory is shared, which costs more than these short copies. */
function copyWords(target: usize, source: usize, bytes: usize): void {
  let at: usize = 0;
  for (; at + 16 <= bytes; at += 16) v128.store(target + at, v128.load(source + at));
  for (; at < bytes; at += 4) store<i32>(target + at, load<i32>(source + at));
}

/** Parts the top node's rows and replaces its segments by its right child's, then its left's. Returns where those start. */
function partNode(start: i32, first: usize): usize {
  const column = columnOf(bestFeature);
  const last = segmentsEnd;
  let at = word(order, start);
  let left = at;
  let right = spill;
  let leftSegments = last;
  let rightSegments = first;
  for (let segment = first; segment < last; segment += SEGMENT_BYTES) {
    const label = load<i32>(segment);
    const length = load<i32>(segment, 4);
    const leftCount = i32((partRows(column, at, word(at, length), left, right) - left) >> 2);
    at = word(at, length);
    left = word(left, leftCount);
    right = word(right, length - leftCount);
    leftSegments = pushSegment(leftSegments, label, leftCount);
    rightSegments = pushSegment(rightSegments, label, length - leftCount);
  }
  copyWords(left, spill, right - spill);
  copyWords(rightSegments, last, leftSegments - last);
  segmentsEnd = rightSegments + (leftSegments - last);
  return rightSegments;
}

function writeSplit(): void {
  const kind = bestBin < 0 ? 3 : load<u8>(sides, MISSING_BIN) ? 2 : 1;
  store<i32>(word(nodes, nodeCount++), (bestFeature << 10) | (max(bestBin, 0) << 2) | kind);
  store<f32>(word(gains, bestFeature), load<f32>(word(gains, bestFeature)) + bestGain);
  if (bestBin >= 0) return;
  const set = sets + (usize(setCount++) << 5);
  for (let part: usize = 0; part < 16; part++) store<u16>(set + 2 * part, i8x16.bitmask(v128.load(sides + 16 * part)));
}

function sumWeights(start: i32, end: i32): f32 {
  let sum: f64 = 0;
  for (let at = start; at < end; at++) sum += inline.always(drawnWeight(load<i32>(word(order, at))));
  return f32(sum);
}

function scoreOutOfBag(start: i32, end: i32, verdict: i32): void {
  let all: f64 = 0;
  let right: f64 = 0;
  for (let at = start; at < end; at++) {
    const row = load<i32>(word(order, at));
    const weight = f64(load<i32>(word(copies, row))) * load<f32>(word(copyWeights, row));
    all += weight;
    if (load<i32>(word(labels, row)) === verdict) right += weight;
  }
  outOfBagWeight += all;
  outOfBagRight += right;
}

/** One term for each class in the leaf, holding the class's share. */
function writeLeaf(start: i32, first: usize): void {
  const firstTerm = termCount;
  let position = start;
  let cover: f32 = 0;
  let termClass = OUT_OF_BAG;
  let termWeight: f32 = 0;
  let verdict = 0;
  let verdictWeight: f32 = 0;
  for (let segment = first; segment < segmentsEnd; segment += SEGMENT_BYTES) {
    const label = load<i32>(segment);
    const end = position + load<i32>(segment, 4);
    if (label === OUT_OF_BAG) {
      scoreOutOfBag(position, end, verdict);
      break;
    }
    if (label !== termClass) {
      store<u16>(termClasses + (usize(termCount++) << 1), label);
      termClass = label;
      termWeight = 0;
    }
    const weight = sumWeights(position, end);
    termWeight += weight;
    cover += weight;
    store<f32>(word(termValues, termCount - 1), termWeight);
    if (termWeight > verdictWeight) {
      verdictWeight = termWeight;
      verdict = label;
    }
    position = end;
  }
  for (let term = firstTerm; term < termCount; term++) {
    store<f32>(word(termValues, term), load<f32>(word(termValues, term)) / cover);
  }
  store<f32>(word(covers, leafCount++), cover);
  store<i32>(word(nodes, nodeCount++), (termCount - firstTerm) << 10);
}

/** Grows a tree on the drawn sample, from the first `features` entries of `offered`. */
export function growTree(
  seed: u32,
  features: i32,
  featuresPerNode: i32,
  maxDepth: i32,
  minLeaf: i32,
  probeLimit: i32,
  randomCuts: bool,
  halfSample: bool,
  outOfBag: bool,
): void {
  seedRandom(seed);
  configureSplits(features, featuresPerNode, minLeaf, randomCuts);
  nodeCount = setCount = leafCount = termCount = 0;
  outOfBagWeight = outOfBagRight = 0;
  memory.fill(gains, 0, usize(featureCount) << 2);
  memory.fill(constantUntil, 0, usize(featureCount) << 2);
  plantRoot(halfSample, outOfBag);
  store<i32>(frames, 0);
  store<usize>(frames, segments, 4);
  let start = 0;
  for (let frame = frames; frame >= frames; ) {
    const depth = load<i32>(frame);
    const first = load<usize>(frame, 4);
    let end = start;
    let mixed = false;
    for (let segment = first; segment < segmentsEnd; segment += SEGMENT_BYTES) {
      end += load<i32>(segment, 4);
      if (load<i32>(segment) > load<i32>(first)) mixed = true;
    }
    if (mixed && depth < maxDepth && findSplit(start, end, first, segmentsEnd, probeLimit)) {
      writeSplit();
      store<i32>(frame, depth + 1);
      frame += FRAME_BYTES;
      store<i32>(frame, depth + 1);
      store<usize>(frame, partNode(start, first), 4);
    } else {
      writeLeaf(start, first);
      start = end;
      segmentsEnd = first;
      frame -= FRAME_BYTES;
    }
  }
}
