const GROUP_BYTES = 24;

/** How many rows' entries are fetched from memory together. */
const FETCH_BYTES = 32 * 16;

/** One addition serves both halves, since the hessian in the low one is never negative and never overflows. */
function addTo(at: usize, sums: i64): void {
  store<i64>(at, load<i64>(at) + sums);
}

/** WebAssembly has no prefetch, so this reads each row's ends in a loop whose loads can all overlap. */
function fetchRows(first: usize, end: usize, starts: usize): i32 {
  let sum = 0;
  for (let record = first; record < end; record += 16) {
    const extent = starts + (load<usize>(record, 12) << 2);
    sum += <i32>load<u8>(load<usize>(extent)) + <i32>load<u8>(load<usize>(extent, 4));
  }
  return sum;
}

function addRows<Slot>(first: usize, end: usize, starts: usize, histogram: usize): void {
  const step = sizeof<Slot>();
  for (let record = first; record < end; record += 16) {
    if ((record - first) % FETCH_BYTES === 0) {
      store<i32>(histogram, fetchRows(record, min(end, record + FETCH_BYTES), starts));
    }
    const sums = load<i64>(record);
    const extent = starts + (load<usize>(record, 12) << 2);
    const last = load<usize>(extent, 4);
    for (let at = load<usize>(extent); at < last; at += step << 2) {
      addTo(histogram + ((<usize>load<Slot>(at)) << 3), sums);
      addTo(histogram + ((<usize>load<Slot>(at, sizeof<Slot>())) << 3), sums);
      addTo(histogram + ((<usize>load<Slot>(at, 2 * sizeof<Slot>())) << 3), sums);
      addTo(histogram + ((<usize>load<Slot>(at, 3 * sizeof<Slot>())) << 3), sums);
    }
  }
}

export function addNarrowRows(first: usize, end: usize, starts: usize, histogram: usize, bytes: usize): void {
  memory.fill(histogram, 0, bytes);
  addRows<u16>(first, end, starts, histogram);
}

export function addWideRows(first: usize, end: usize, starts: usize, histogram: usize, bytes: usize): void {
  memory.fill(histogram, 0, bytes);
  addRows<u32>(first, end, starts, histogram);
}

export function completeHistogram(
  histogram: usize,
  groups: usize,
  groupCount: usize,
  gradient: i32,
  hessian: i32,
): void {
  const totals = i32x4(hessian, gradient, hessian, gradient);
  let at = histogram + 32;
  for (let group = groups; group < groups + groupCount * GROUP_BYTES; group += GROUP_BYTES) {
    let low = totals;
    let high = totals;
    for (const end = at + (load<usize>(group) << 5); at < end; at += 32) {
      low = i32x4.sub(low, v128.load(at));
      high = i32x4.sub(high, v128.load(at, 16));
    }
    v128.store64_lane(histogram + (load<usize>(group, 8) << 3), low, 0);
    v128.store64_lane(histogram + (load<usize>(group, 12) << 3), low, 1);
    v128.store64_lane(histogram + (load<usize>(group, 16) << 3), high, 0);
    v128.store64_lane(histogram + (load<usize>(group, 20) << 3), high, 1);
  }
}

export function subtractHistogram(parent: usize, child: usize, bytes: usize): void {
  for (let at: usize = 0; at < bytes; at += 32) {
    v128.store(parent + at, i32x4.sub(v128.load(parent + at), v128.load(child + at)));
    v128.store(parent + at, i32x4.sub(v128.load(parent + at, 16), v128.load(child + at, 16)), 16);
  }
}

/** The best score of four features at once, over cuts that put the bins from `first` up to the cut on one side. */
function scanGroup(first: usize, end: usize, gradient: v128, hessian: v128, l1: v128, l2: v128, least: v128): v128 {
  const zero = f32x4.splat(0);
  let best = zero;
  let leftGradient = zero;
  let leftHessian = zero;
  for (let at = first; at < end; at += 32) {
    const low = v128.load(at);
    const high = v128.load(at, 16);
    leftGradient = i32x4.add(leftGradient, v128.shuffle<i32>(low, high, 1, 3, 5, 7));
    leftHessian = i32x4.add(leftHessian, v128.shuffle<i32>(low, high, 0, 2, 4, 6));
    const rightHessian = i32x4.sub(hessian, leftHessian);
    const allowed = i32x4.gt_s(i32x4.min_s(leftHessian, rightHessian), least);
    const left = f32x4.convert_i32x4_s(i32x4.max_s(i32x4.sub(i32x4.abs(leftGradient), l1), zero));
    const right = f32x4.convert_i32x4_s(i32x4.max_s(i32x4.sub(i32x4.abs(i32x4.sub(gradient, leftGradient)), l1), zero));
    const leftDivisor = f32x4.add(f32x4.convert_i32x4_s(leftHessian), l2);
    const rightDivisor = f32x4.add(f32x4.convert_i32x4_s(rightHessian), l2);
    const score = f32x4.div(
      f32x4.add(f32x4.mul(f32x4.mul(left, left), rightDivisor), f32x4.mul(f32x4.mul(right, right), leftDivisor)),
      f32x4.mul(leftDivisor, rightDivisor),
    );
    // Scores are not negative, so they order as integers do.
    best = i32x4.max_s(best, v128.and(score, allowed));
  }
  return best;
}

export function rateFeatures(
  histogram: usize,
  groups: usize,
  groupCount: usize,
  gradient: i32,
  hessian: i32,
  l1: i32,
  l2: f32,
  leastHessian: i32,
  scores: usize,
): void {
  const gradients = i32x4.splat(gradient);
  const hessians = i32x4.splat(hessian);
  const least = i32x4.splat(leastHessian - 1);
  let at = histogram + 32;
  for (let index: usize = 0; index < groupCount; index++) {
    const group = groups + index * GROUP_BYTES;
    const end = at + (load<usize>(group) << 5);
    // The first bin holds missing values. Leaving it out of the scan puts them on the other side.
    let best = scanGroup(at + 32, end, gradients, hessians, i32x4.splat(l1), f32x4.splat(l2), least);
    if (load<i32>(group, 4)) {
      best = i32x4.max_s(best, scanGroup(at, end, gradients, hessians, i32x4.splat(l1), f32x4.splat(l2), least));
    }
    v128.store(scores + (index << 4), best);
    at = end;
  }
}
