export function listRows(first: usize, end: usize, column: usize, bins: usize, list: usize): usize {
  memory.fill(list, 0, bins << 4);
  for (let record = first; record < end; record += 16) {
    const at = list + ((<usize>load<u8>(column + load<usize>(record, 12))) << 4);
    v128.store(at, i32x4.add(v128.load(at), v128.load(record)));
  }
  let next = list;
  for (let bin: usize = 0; bin < bins; bin++) {
    const sums = v128.load(list + (bin << 4));
    v128.store(next, i32x4.replace_lane(sums, 3, <i32>bin));
    next += (<usize>(i32x4.extract_lane(sums, 2) !== 0)) << 4;
  }
  return (next - list) >> 4;
}

export function listBins(slot: usize, bins: usize, list: usize): usize {
  let next = list;
  for (let bin: usize = 0; bin < bins; bin++) {
    const sums = load<i64>(slot + (bin << 5));
    store<i64>(next, sums);
    store<i64>(next, 1, 8);
    next += (<usize>(sums !== 0)) << 4;
  }
  return (next - list) >> 4;
}

export function sortByStep(list: usize, length: usize, smoothing: f32, keys: usize): void {
  for (let index: usize = 0; index < length; index++) {
    const item = v128.load(list + (index << 4));
    const key = <f32>i32x4.extract_lane(item, 1) / (<f32>i32x4.extract_lane(item, 0) + smoothing);
    let place = index;
    for (; place > 0 && load<f32>(keys + ((place - 1) << 2)) > key; place--) {
      store<f32>(keys + (place << 2), load<f32>(keys + ((place - 1) << 2)));
      v128.store(list + (place << 4), v128.load(list + ((place - 1) << 4)));
    }
    store<f32>(keys + (place << 2), key);
    v128.store(list + (place << 4), item);
  }
}

function leafScore(gradient: i32, hessian: i32, l1: i32, l2: f64): f64 {
  const shrunk = <f64>(abs(gradient) > l1 ? abs(gradient) - l1 : 0);
  return (shrunk * shrunk) / (<f64>hessian + l2);
}

export function bestCut(
  list: usize,
  length: usize,
  gradient: i32,
  hessian: i32,
  count: i32,
  l1: i32,
  l2: f64,
  leastHessian: i32,
  leastCount: i32,
  result: usize,
): f64 {
  let best: f64 = 0;
  let leftGradient = 0;
  let leftHessian = 0;
  let leftCount = 0;
  for (let index: usize = 0; index < length; index++) {
    const item = list + (index << 4);
    leftHessian += load<i32>(item);
    leftGradient += load<i32>(item, 4);
    leftCount += load<i32>(item, 8);
    if (leftHessian < leastHessian || leftCount < leastCount) continue;
    if (hessian - leftHessian < leastHessian || count - leftCount < leastCount) break;
    const score =
      leafScore(leftGradient, leftHessian, l1, l2) + leafScore(gradient - leftGradient, hessian - leftHessian, l1, l2);
    if (score <= best) continue;
    best = score;
    v128.store(result, i32x4(leftHessian, leftGradient, leftCount, <i32>index + 1));
  }
  return best;
}

export function partition(first: usize, end: usize, column: usize, goesRight: usize, spare: usize): usize {
  let left = first;
  let right = spare;
  for (let at = first; at < end; at += 16) {
    const record = v128.load(at);
    const bin = <usize>load<u8>(column + load<usize>(at, 12));
    const step = ((<usize>load<u8>(goesRight + (bin >> 3)) >> (bin & 7)) & 1) << 4;
    v128.store(left, record);
    v128.store(right, record);
    right += step;
    left += step ^ 16;
  }
  for (let at = spare; at < right; at += 16) v128.store(left + (at - spare), v128.load(at));
  return left;
}
