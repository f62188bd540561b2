// Exact SHAP values of trees in the form of src/model/trees/nodes.ts. src/model/trees/shap.ts gives the method.
// A block of up to 64 rows goes through every branch together. Each row carries one double for each quadrature point.

export let nodes: usize = 0;
export let rights: usize = 0;
export let starts: usize = 0;
export let sets: usize = 0;
/** Doubles for each node: its share of its parent's training weight, and its value, or infinity if every leaf under it is 0. */
export let shares: usize = 0;
export let values: usize = 0;
/** For each feature: 64 bins, 64 doubles for the results, and the level of its last split on the path, or 0. */
export let bins: usize = 0;
export let results: usize = 0;
export let lastLevels: usize = 0;
/** The state of each level of the path, `levelBytes` apart. */
export let levels: usize = 0;
export let levelBytes: usize = 0;

// A level holds, for the feature that the edge into it tests: the rows that pass every test of that feature so far, and
// the share of training rows that do. Then come three lines of ratios and three of slopes, for rows that failed
// earlier, that fail here and that pass. Last are each row's products down the path, and its sums over the leaves below.
const SHARE: usize = 8;
const TABLES: usize = 16;

const LEAF: u32 = 0;
const MISSING_LEFT: u32 = 2;
const CATEGORIES: u32 = 3;
/** Keeps a branch that no training row took from dividing by zero. */
const LEAST_SHARE: f64 = 1e-60;

let rowCount: usize = 0;
let lineBytes: usize = 0;
let points: usize = 0;

function productsOf(level: usize): usize {
  return level + TABLES + 6 * lineBytes;
}

function sumsOf(level: usize): usize {
  return productsOf(level) + rowCount * lineBytes;
}

function rowsGoingLeft(at: usize, node: u32): u64 {
  const column = bins + (usize(node >> 10) << 6);
  const set = sets + (load<usize>(starts + (at << 2)) << 2);
  // Adding 1 wraps the missing bin round to the front.
  const shift = u32((node & 3) === MISSING_LEFT);
  let left: u64 = 0;
  if ((node & 3) === CATEGORIES) {
    for (let row: usize = 0; row < rowCount; row++) {
      const bin = u32(load<u8>(column + row));
      left |= u64((u32(load<u8>(set + (bin >> 3))) >> (bin & 7)) & 1) << u64(row);
    }
    return left;
  }
  for (let row: usize = 0; row < 64; row += 16) {
    const shifted = i8x16.add(v128.load(column + row), i8x16.splat(i8(shift)));
    left |= u64(i8x16.bitmask(i8x16.le_u(shifted, i8x16.splat(i8((node >> 2) + shift))))) << u64(row);
  }
  return left;
}

function fillTables(tables: usize, share: f64, earlier: f64, scale: f64): void {
  for (let at: usize = 0; at < lineBytes; at += 8) {
    const t = load<f64>(points + at);
    const weight = load<f64>(points + lineBytes + at);
    const passing = share + (1 - share) * t;
    const undone = 1 / (earlier + (1 - earlier) * t);
    store<f64>(tables + at, (scale * share) / earlier);
    store<f64>(tables + lineBytes + at, scale * share * (1 - t) * undone);
    store<f64>(tables + 2 * lineBytes + at, scale * passing * undone);
    store<f64>(tables + 3 * lineBytes + at, 0);
    store<f64>(tables + 4 * lineBytes + at, weight * (-1 / (1 - t) - (1 - earlier) * undone));
    store<f64>(tables + 5 * lineBytes + at, weight * ((1 - share) / passing - (1 - earlier) * undone));
  }
}

function ratiosOf(tables: usize, passed: u64, passes: u64, row: usize): usize {
  return tables + usize(((passed >> u64(row)) & 1) + ((passes >> u64(row)) & 1)) * lineBytes;
}

function followEdge(parent: usize, child: usize, feature: usize, taking: u64): void {
  const value = load<f64>(values + (child << 3));
  if (value === Infinity) return;
  const isLeaf = (load<u32>(nodes + (child << 2)) & 3) === LEAF;
  const level = parent + levelBytes;
  const tables = level + TABLES;
  const lastLevel = load<usize>(lastLevels + (feature << 2));
  const earlier = lastLevel === 0 ? levels : lastLevel;
  const passed = load<u64>(earlier);
  const passes = passed & taking;
  const share = max(LEAST_SHARE, load<f64>(earlier, SHARE) * load<f64>(shares + (child << 3)));
  const line = lineBytes;
  const rows = rowCount;
  const products = productsOf(parent);
  const sums = sumsOf(parent);
  fillTables(tables, share, load<f64>(earlier, SHARE), isLeaf ? value : 1);

  if (!isLeaf) {
    const into = productsOf(level);
    for (let row: usize = 0; row < rows; row++) {
      const ratios = inline.always(ratiosOf(tables, passed, passes, row));
      for (let at: usize = 0, place = row * line; at < line; at += 16, place += 16) {
        v128.store(into + place, f64x2.mul(v128.load(products + place), v128.load(ratios + at)));
      }
    }
    store<u64>(level, passes);
    store<f64>(level, share, SHARE);
    store<usize>(lastLevels + (feature << 2), level);
    visitSplit(level, child);
    store<usize>(lastLevels + (feature << 2), lastLevel);
  }

  const below = isLeaf ? products : sumsOf(level);
  for (let row: usize = 0; row < rows; row++) {
    const ratios = inline.always(ratiosOf(tables, passed, passes, row));
    let credit = f64x2.splat(0);
    for (let at: usize = 0, place = row * line; at < line; at += 16, place += 16) {
      let sum = v128.load(below + place);
      if (isLeaf) sum = f64x2.mul(sum, v128.load(ratios + at));
      credit = f64x2.add(credit, f64x2.mul(sum, v128.load(ratios + 3 * line + at)));
      v128.store(sums + place, f64x2.add(v128.load(sums + place), sum));
    }
    const result = results + (((feature << 6) + row) << 3);
    store<f64>(result, load<f64>(result) + f64x2.extract_lane(credit, 0) + f64x2.extract_lane(credit, 1));
  }
}

function visitSplit(level: usize, at: usize): void {
  const node = load<u32>(nodes + (at << 2));
  const left = rowsGoingLeft(at, node);
  const zero = f64x2.splat(0);
  for (let sum = sumsOf(level), end = sum + rowCount * lineBytes; sum < end; sum += 16) v128.store(sum, zero);
  followEdge(level, at + 1, node >> 10, left);
  followEdge(level, load<usize>(rights + (at << 2)), node >> 10, ~left);
}

/** Adds to `results`. `rule` holds an even `count` of quadrature points, and then their weights. */
export function explainTree(root: usize, rows: usize, rule: usize, count: usize): void {
  rowCount = rows;
  lineBytes = count << 3;
  points = rule;
  store<u64>(levels, ~0);
  store<f64>(levels, 1, SHARE);
  for (let at = productsOf(levels); at < sumsOf(levels); at += 8) store<f64>(at, 1);
  visitSplit(levels, root);
}
