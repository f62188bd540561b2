const QUANTISED_TOTAL: f64 = 1e9;

export function sumResiduals(probabilities: usize, labels: usize, weights: usize, rows: usize, label: i32): f64 {
  const wanted = i32x4.splat(label);
  const one = f32x4.splat(1);
  let total: f64 = 0;
  for (let first: usize = 0; first < rows << 2; first += 4096) {
    const end = min(first + 4096, rows << 2);
    let sums = f32x4.splat(0);
    for (let at = first; at < end; at += 16) {
      const truth = v128.and(i32x4.eq(v128.load(labels + at), wanted), one);
      const residual = f32x4.abs(f32x4.sub(v128.load(probabilities + at), truth));
      sums = f32x4.add(sums, f32x4.mul(residual, v128.load(weights + at)));
    }
    total += f32x4.extract_lane(sums, 0) + f32x4.extract_lane(sums, 1);
    total += f32x4.extract_lane(sums, 2) + f32x4.extract_lane(sums, 3);
  }
  return total;
}

export function sampleRows(
  probabilities: usize,
  labels: usize,
  weights: usize,
  counts: usize,
  rows: usize,
  label: i32,
  perWeight: f32,
  perGradient: f32,
  certainAbove: f32,
  secondOrder: bool,
  seed: i32,
  records: usize,
): usize {
  const wanted = i32x4.splat(label);
  const one = f32x4.splat(1);
  const base = f32x4.splat(perWeight);
  const slope = f32x4.splat(perGradient);
  const certain = f32x4.splat(certainAbove);
  let state = v128.or(
    i32x4.mul(i32x4.splat(seed), i32x4(0x21f0aaad, 0x735a2d97, 0x2c1b3c6d, 0x297a2d39)),
    i32x4.splat(1),
  );
  let next = records;
  for (let at: usize = 0; at < rows << 2; at += 16) {
    state = v128.xor(state, i32x4.shl(state, 13));
    state = v128.xor(state, i32x4.shr_u(state, 17));
    state = v128.xor(state, i32x4.shl(state, 5));
    const uniform = f32x4.sub(v128.or(i32x4.shr_u(state, 9), one), one);
    const weight = v128.load(weights + at);
    const truth = v128.and(i32x4.eq(v128.load(labels + at), wanted), one);
    const residual = f32x4.sub(v128.load(probabilities + at), truth);
    const size = f32x4.abs(residual);
    const boost = v128.and(f32x4.gt(size, certain), f32x4.splat(1e9));
    const chance = f32x4.mul(weight, f32x4.add(f32x4.add(base, boost), f32x4.mul(slope, size)));
    const drawn = i32x4.bitmask(f32x4.gt(chance, uniform));
    if (!drawn) continue;

    const share = f32x4.div(weight, f32x4.pmin(chance, one));
    const gradient = f32x4.mul(share, residual);
    const hessian = secondOrder ? f32x4.mul(share, f32x4.mul(size, f32x4.sub(one, size))) : share;
    const count = v128.load(counts + at);
    const row = i32x4.add(i32x4.splat(<i32>(at >> 2)), i32x4(0, 1, 2, 3));
    const lowSums = v128.shuffle<i32>(gradient, hessian, 0, 4, 1, 5);
    const highSums = v128.shuffle<i32>(gradient, hessian, 2, 6, 3, 7);
    const lowRows = v128.shuffle<i32>(count, row, 0, 4, 1, 5);
    const highRows = v128.shuffle<i32>(count, row, 2, 6, 3, 7);
    // All four records are written, and the cursor passes only those that were drawn.
    v128.store(next, v128.shuffle<i64>(lowSums, lowRows, 0, 2));
    next += (drawn & 1) << 4;
    v128.store(next, v128.shuffle<i64>(lowSums, lowRows, 1, 3));
    next += (drawn & 2) << 3;
    v128.store(next, v128.shuffle<i64>(highSums, highRows, 0, 2));
    next += (drawn & 4) << 2;
    v128.store(next, v128.shuffle<i64>(highSums, highRows, 1, 3));
    next += (drawn & 8) << 1;
  }
  return (next - records) >> 4;
}

export function quantise(first: usize, end: usize, totals: usize): f64 {
  let bound: f64 = 1e-20;
  for (let at = first; at < end; at += 16) bound += max(abs(load<f32>(at)), load<f32>(at, 4));
  const scale = QUANTISED_TOTAL / bound;
  const factor = f32x4.splat(<f32>scale);
  let sums = i32x4.splat(0);
  for (let at = first; at < end; at += 16) {
    const record = v128.load(at);
    const scaled = i32x4.trunc_sat_f32x4_s(f32x4.nearest(f32x4.mul(v128.load64_zero(at), factor)));
    const quantised = v128.shuffle<i64>(scaled, record, 0, 3);
    v128.store(at, quantised);
    sums = i32x4.add(sums, quantised);
  }
  v128.store(totals, sums);
  return scale;
}

export function newtonHessian(first: usize, end: usize, probabilities: usize): f64 {
  let total: f64 = 0;
  for (let at = first; at < end; at += 16) {
    const probability = <f64>load<f32>(probabilities + (load<usize>(at, 12) << 2));
    total += <f64>load<i32>(at, 4) * probability * (1 - probability);
  }
  return total;
}
