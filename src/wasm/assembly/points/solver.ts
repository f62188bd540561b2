// A problem is four arrays of `size` floats, one after another: each row's residual, its coefficient, and the
// coefficient's lower and upper limits. A residual is the row's sign less its decision value.

const BUCKET_BYTES: usize = 256;
const FAR: f32 = 1e30;

function whereRising(at: usize, line: usize, values: v128): v128 {
  return v128.bitselect(values, f32x4.splat(-FAR), f32x4.lt(v128.load(at + line), v128.load(at + 3 * line)));
}

function whereFalling(at: usize, line: usize, values: v128): v128 {
  return v128.bitselect(values, f32x4.splat(-FAR), f32x4.gt(v128.load(at + line), v128.load(at + 2 * line)));
}

function keepLarger(best: usize, values: v128, rows: v128): void {
  const larger = f32x4.gt(values, v128.load(best));
  v128.store(best, f32x4.pmax(v128.load(best), values));
  v128.store(best, v128.bitselect(rows, v128.load(best, 2 * BUCKET_BYTES), larger), 2 * BUCKET_BYTES);
}

export function pickViolators(problem: usize, size: usize, picks: usize): void {
  const line = size << 2;
  let rows = i32x4(0, 1, 2, 3);
  for (let at: usize = 0; at < 2 * BUCKET_BYTES; at += 16) v128.store(picks + at, f32x4.splat(-FAR));
  for (let at: usize = 0; at < line; at += 16) {
    const residuals = v128.load(problem + at);
    const bucket = picks + (at & (BUCKET_BYTES - 1));
    inline.always(keepLarger(bucket, inline.always(whereRising(problem + at, line, residuals)), rows));
    const falling = inline.always(whereFalling(problem + at, line, f32x4.neg(residuals)));
    inline.always(keepLarger(bucket + BUCKET_BYTES, falling, rows));
    rows = i32x4.add(rows, i32x4.splat(4));
  }
}

function largestLane(values: v128): f32 {
  const pairs = f32x4.pmax(values, v128.shuffle<f32>(values, values, 2, 3, 0, 1));
  return max(f32x4.extract_lane(pairs, 0), f32x4.extract_lane(pairs, 1));
}

/** The offset of the first float that equals `value`, which must be there. */
function offsetOf(values: usize, value: f32): usize {
  let at = values;
  while (!v128.any_true(f32x4.eq(v128.load(at), f32x4.splat(value)))) at += 16;
  return at - values + ((<usize>ctz(i32x4.bitmask(f32x4.eq(v128.load(at), f32x4.splat(value))))) << 2);
}

/** Moves as much as it may from one row's coefficient to another's, and returns how much. */
function transfer(to: usize, from: usize, line: usize, similarity: f32): f32 {
  const ideal = (load<f32>(to) - load<f32>(from)) / max<f32>(2 - 2 * similarity, 1e-6);
  const roomAbove = load<f32>(to + 3 * line) - load<f32>(to + line);
  const roomBelow = load<f32>(from + line) - load<f32>(from + 2 * line);
  const step = min(ideal, min(roomAbove, roomBelow));
  store<f32>(to + line, step === roomAbove ? load<f32>(to + 3 * line) : load<f32>(to + line) + step);
  store<f32>(from + line, step === roomBelow ? load<f32>(from + 2 * line) : load<f32>(from + line) - step);
  return step;
}

export function solveSubproblem(
  problem: usize,
  size: usize,
  matrix: usize,
  tolerance: f32,
  steps: i32,
  spare: usize,
): void {
  const line = size << 2;
  let risingRow = matrix;
  let fallingRow = matrix;
  let step = f32x4.splat(0);
  for (let left = steps; left > 0; left--) {
    let highest = f32x4.splat(-FAR);
    for (let at: usize = 0; at < line; at += 16) {
      const change = f32x4.mul(step, f32x4.sub(v128.load(risingRow + at), v128.load(fallingRow + at)));
      const residuals = f32x4.sub(v128.load(problem + at), change);
      const rising = inline.always(whereRising(problem + at, line, residuals));
      v128.store(problem + at, residuals);
      v128.store(spare + at, rising);
      highest = f32x4.pmax(highest, rising);
    }
    const top = largestLane(highest);
    if (!(top > -FAR)) return;
    const rising = offsetOf(spare, top);
    risingRow = matrix + rising * size;

    // Its partner is the row that promises the largest gain to second order.
    let widest = f32x4.splat(0);
    let best = widest;
    for (let at: usize = 0; at < line; at += 16) {
      const below = inline.always(
        whereFalling(problem + at, line, f32x4.sub(f32x4.splat(top), v128.load(problem + at))),
      );
      const gap = i32x4.max_s(below, f32x4.splat(0));
      const curvature = i32x4.max_s(f32x4.sub(f32x4.splat(1), v128.load(risingRow + at)), f32x4.splat(1e-6));
      const gain = f32x4.div(f32x4.mul(gap, gap), curvature);
      v128.store(spare + at, gain);
      widest = f32x4.pmax(widest, gap);
      best = f32x4.pmax(best, gain);
    }
    if (!(largestLane(widest) > tolerance)) return;
    const falling = offsetOf(spare, largestLane(best));
    fallingRow = matrix + falling * size;
    step = f32x4.splat(transfer(problem + rising, problem + falling, line, load<f32>(risingRow + falling)));
  }
}

export function subtractRows(residuals: usize, size: usize, rows: usize, factors: usize, count: usize): void {
  for (let index: usize = 0; index < count << 2; index += 16) {
    const row0 = load<usize>(rows + index);
    const row1 = load<usize>(rows + index, 4);
    const row2 = load<usize>(rows + index, 8);
    const row3 = load<usize>(rows + index, 12);
    const factor0 = v128.load32_splat(factors + index);
    const factor1 = v128.load32_splat(factors + index, 4);
    const factor2 = v128.load32_splat(factors + index, 8);
    const factor3 = v128.load32_splat(factors + index, 12);
    for (let at: usize = 0; at < size << 2; at += 16) {
      const first = f32x4.add(f32x4.mul(factor0, v128.load(row0 + at)), f32x4.mul(factor1, v128.load(row1 + at)));
      const second = f32x4.add(f32x4.mul(factor2, v128.load(row2 + at)), f32x4.mul(factor3, v128.load(row3 + at)));
      v128.store(residuals + at, f32x4.sub(v128.load(residuals + at), f32x4.add(first, second)));
    }
  }
}

// A plane is its intercept and then one float for each column. An entry's offset is 32 times the float's.

export function rowProduct(row: usize, plane: usize): f32 {
  let sum = load<f32>(plane);
  for (let entry = row + 8, end = load<usize>(row); entry < end; entry += 8) {
    sum += load<f32>(entry, 4) * load<f32>(plane + (load<usize>(entry) >> 5));
  }
  return sum;
}

function addRow(row: usize, plane: usize, factor: f32): void {
  store<f32>(plane, load<f32>(plane) + factor);
  for (let entry = row + 8, end = load<usize>(row); entry < end; entry += 8) {
    const at = plane + (load<usize>(entry) >> 5);
    store<f32>(at, load<f32>(at) + factor * load<f32>(entry, 4));
  }
}

export function descend(
  problem: usize,
  size: usize,
  list: usize,
  order: usize,
  count: usize,
  plane: usize,
  bar: f32,
  worst: usize,
): usize {
  const line = size << 2;
  let kept = order;
  let largest: f32 = 0;
  for (let next = order; next < order + (count << 2); next += 4) {
    const index = load<usize>(next);
    const at = problem + (index << 2);
    const row = load<usize>(list + (index << 2));
    const coefficient = load<f32>(at + line);
    const low = load<f32>(at + 2 * line);
    const high = load<f32>(at + 3 * line);
    const residual = <f32>(high > 0 ? 1 : -1) - rowProduct(row, plane);
    const stuck = residual > 0 ? coefficient >= high : coefficient <= low;
    if (low === high || (stuck && abs(residual) > bar)) continue;
    store<usize>(kept, index);
    kept += 4;
    if (stuck) continue;
    largest = max(largest, abs(residual));
    const moved = min(high, max(low, coefficient + residual / (1 - 2 * load<f32>(row, 4))));
    store<f32>(at + line, moved);
    addRow(row, plane, moved - coefficient);
  }
  store<f32>(worst, largest);
  return (kept - order) >> 2;
}
