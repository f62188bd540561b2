// Adds up the leaves that a block of binned rows reaches.
// The single passes over all nodes are here too, since they would be over before JavaScript had been compiled.
// Rows move down a tree together, as lists of entries. An entry is the index of a group of 16 rows in its high half
// and a bit for each of the group's rows that are at this node in its low half.

import {
  CATEGORIES,
  classes,
  columns,
  covers,
  current,
  features,
  frames,
  LEAF,
  MISSING_BIN,
  MISSING_LEFT,
  means,
  nodes,
  rights,
  roots,
  SET_WORDS,
  scores,
  sets,
  splits,
  starts,
  values,
  waiting,
  weights,
} from "./trees/state";

export { binQuantities } from "./bins";
export * from "./trees/state";
export { walkRow } from "./trees/walk";

const NO_NODE: i32 = -1;

let currentEnd: usize = 0;
let waitingEnd: usize = 0;

function groupStart(entry: u32): usize {
  return usize(entry >> 16) << 4;
}

function inSet(bins: v128, low: v128, high: v128): v128 {
  const index = i8x16.shr_u(bins, 3);
  const bytes = v128.or(i8x16.swizzle(low, index), i8x16.swizzle(high, i8x16.sub(index, i8x16.splat(16))));
  const bits = i8x16.swizzle(
    i8x16(1, 2, 4, 8, 16, 32, 64, -128, 0, 0, 0, 0, 0, 0, 0, 0),
    v128.and(bins, i8x16.splat(7)),
  );
  return i8x16.eq(v128.and(bytes, bits), bits);
}

/** Sends a list's rows left into `current` or right onto `waiting`. Either may overwrite the list as it is read. */
function split(node: u32, set: usize, column: usize, start: usize, end: usize): void {
  const categories = (node & 3) === CATEGORIES;
  // Adding 1 wraps the missing bin round to the front.
  const shift = u32((node & 3) === MISSING_LEFT);
  const first = categories ? v128.load(set) : i8x16.splat(i8(shift));
  const second = categories ? v128.load(set, 16) : i8x16.splat(i8((node >> 2) + shift));
  let left = current;
  let right = waitingEnd;
  for (let at = start; at < end; at += 4) {
    const entry = load<u32>(at);
    const bins = v128.load(column + groupStart(entry));
    const goLeft = categories ? inline.always(inSet(bins, first, second)) : i8x16.le_u(i8x16.add(bins, first), second);
    const leftRows = entry & u32(i8x16.bitmask(goLeft));
    const rightEntry = entry ^ leftRows;
    store<u32>(left, (entry & 0xffff0000) | leftRows);
    store<u32>(right, rightEntry);
    left += usize(leftRows !== 0) << 2;
    right += usize((rightEntry & 0xffff) !== 0) << 2;
  }
  currentEnd = left;
  waitingEnd = right;
}

function addWhere(target: usize, rows: v128, bits: v128, value: v128): void {
  v128.store(target, f32x4.add(v128.load(target), v128.and(value, i32x4.eq(v128.and(rows, bits), bits))));
}

function addTerm(classScores: usize, value: v128, start: usize, end: usize): void {
  const first = i32x4(1, 2, 4, 8);
  const second = i32x4.shl(first, 4);
  const third = i32x4.shl(first, 8);
  const fourth = i32x4.shl(first, 12);
  for (let at = start; at < end; at += 4) {
    const target = classScores + (groupStart(load<u32>(at)) << 2);
    const rows = v128.load32_splat(at);
    inline.always(addWhere(target, rows, first, value));
    inline.always(addWhere(target + 16, rows, second, value));
    inline.always(addWhere(target + 32, rows, third, value));
    inline.always(addWhere(target + 48, rows, fourth, value));
  }
}

function listAllRows(rows: u32): usize {
  let end = current;
  for (let row: u32 = 0; row < rows; row += 16, end += 4)
    store<u32>(end, (row << 12) | ((1 << min(16, rows - row)) - 1));
  return end;
}

export function scoreTree(tree: usize, rows: u32, stride: usize): void {
  let at = load<usize>(roots + (tree << 2));
  let start = current;
  let end = listAllRows(rows);
  let frame = frames;
  waitingEnd = waiting;
  while (true) {
    const node = load<u32>(nodes + (at << 2));
    const payload = load<usize>(starts + (at << 2));
    if ((node & 3) === LEAF) {
      for (let term = payload; term < payload + (node >> 10); term++) {
        const classScores = scores + ((usize(load<u16>(classes + (term << 1))) * stride) << 2);
        addTerm(classScores, v128.load32_splat(values + (term << 2)), start, end);
      }
    } else {
      const rightStart = waitingEnd;
      split(node, sets + (payload << 2), columns + usize(node >> 10) * stride, start, end);
      store<usize>(frame, load<usize>(rights + (at << 2)));
      store<usize>(frame, rightStart, 4);
      frame += usize(waitingEnd > rightStart) << 3;
      start = current;
      end = currentEnd;
      at++;
      if (end > start) continue;
    }
    if (frame === frames) return;
    frame -= 8;
    at = load<usize>(frame);
    start = load<usize>(frame, 4);
    end = waitingEnd;
    waitingEnd = start;
  }
}

/** Fills `roots`, `rights`, `starts` and `splits`. Returns the number of trees, or -1 unless they fit the counts. */
export function link(nodeCount: i32, featureCount: u32, leafCount: u32, termCount: u32, setWordCount: u32): i32 {
  let trees = 0;
  let leaves: u32 = 0;
  let terms: u32 = 0;
  let setWords: u32 = 0;
  // Until its right child comes, a split's place in `rights` holds the split that waits before it.
  let awaiting = NO_NODE;
  let afterLeaf = true;
  memory.fill(splits, 0, (featureCount * SET_WORDS) << 2);
  for (let at = 0; at < nodeCount; at++) {
    const node = load<u32>(nodes + (at << 2));
    if (afterLeaf && awaiting === NO_NODE) store<i32>(roots + (trees++ << 2), at);
    else if (afterLeaf) {
      const parent = rights + (awaiting << 2);
      awaiting = load<i32>(parent);
      store<i32>(parent, at);
    }
    afterLeaf = (node & 3) === LEAF;
    if (afterLeaf) {
      store<u32>(rights + (at << 2), leaves++);
      store<u32>(starts + (at << 2), terms);
      terms += node >> 10;
    } else {
      if (node >> 10 >= featureCount || ((node >> 2) & 255) === MISSING_BIN) return -1;
      // A node's feature and bin together number its bit.
      store<u8>(splits + (node >> 5), load<u8>(splits + (node >> 5)) | (1 << (u8(node >> 2) & 7)));
      store<i32>(rights + (at << 2), awaiting);
      store<u32>(starts + (at << 2), setWords);
      awaiting = at;
      if ((node & 3) === CATEGORIES) {
        setWords += SET_WORDS;
        memory.fill(splits + (((node >> 10) * SET_WORDS) << 2), 255, SET_WORDS << 2);
      }
    }
    if (leaves > leafCount || terms > termCount || setWords > setWordCount) return -1;
  }
  return awaiting === NO_NODE && leaves === leafCount && terms === termCount && setWords === setWordCount ? trees : -1;
}

/** Lists in `features` those that have splits, and returns how many. */
export function listFeatures(featureCount: usize): usize {
  let end = features;
  for (let feature: usize = 0; feature < featureCount; feature++) {
    const set = splits + ((feature * SET_WORDS) << 2);
    store<usize>(end, feature);
    end += usize(v128.any_true(v128.or(v128.load(set), v128.load(set, 16)))) << 2;
  }
  return (end - features) >> 2;
}

export function floatsWithin(start: usize, count: usize, low: f32, high: f32): bool {
  for (let at: usize = 0; at < count; at++) {
    const value = load<f32>(start + (at << 2));
    if (!(value >= low && value <= high)) return false;
  }
  return true;
}

export function classesBelow(termCount: usize, classCount: u32): bool {
  for (let term: usize = 0; term < termCount; term++) if (load<u16>(classes + (term << 1)) >= classCount) return false;
  return true;
}

/** Fills `means` for one class. A term of any other class counts `othersShare` times. */
export function averageScores(nodeCount: i32, classIndex: u32, othersShare: f32): void {
  for (let at = nodeCount - 1; at >= 0; at--) {
    const place = usize(at) << 2;
    const node = load<u32>(nodes + place);
    const right = load<usize>(rights + place) << 2;
    let mean: f32 = 0;
    let weight: f32 = 0;
    if ((node & 3) === LEAF) {
      const first = load<usize>(starts + place);
      for (let term = first; term < first + (node >> 10); term++) {
        mean += load<f32>(values + (term << 2)) * (load<u16>(classes + (term << 1)) === classIndex ? 1 : othersShare);
      }
      weight = load<f32>(covers + right);
    } else {
      const leftWeight = load<f32>(weights + place, 4);
      weight = leftWeight + load<f32>(weights + right);
      const leftShare: f32 = weight > 0 ? leftWeight / weight : 0.5;
      mean = leftShare * load<f32>(means + place, 4) + (1 - leftShare) * load<f32>(means + right);
    }
    store<f32>(means + place, mean);
    store<f32>(weights + place, weight);
  }
}
