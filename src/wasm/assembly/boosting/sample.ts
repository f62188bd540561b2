import { laneSum } from "../shared/simd";

const QUANTISED_TOTAL: f64 = 1e9;
/** 2^32 over the golden ratio. Its multiples spread evenly, so a sample varies less than one from random numbers. */
const STRIDE = 0x9e3779b9;

function residualSizes(probabilities: usize, labels: usize, label: v128): v128 {
  const truth = v128.and(i32x4.eq(v128.load(labels), label), f32x4.splat(1));
  return f32x4.abs(f32x4.sub(v128.load(probabilities), truth));
}

export function sumResiduals(
  probabilities: usize,
  labels: usize,
  weights: usize,
  rows: usize,
  label: i32,
  step: usize,
): f64 {
  const wanted = i32x4.splat(label);
  let total: f64 = 0;
  for (let first: usize = 0; first < rows << 2; first += step << 8) {
    let sums = f32x4.splat(0);
    for (let at = first; at < first + 256; at += 16) {
      const sizes = inline.always(residualSizes(probabilities + at, labels + at, wanted));
      sums = f32x4.add(sums, f32x4.mul(sizes, v128.load(weights + at)));
    }
    total += inline.always(laneSum(sums));
  }
  return total * <f64>step;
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
  chances: usize,
  records: usize,
): usize {
  const wanted = i32x4.splat(label);
  const one = f32x4.splat(1);
  const base = f32x4.splat(perWeight);
  const slope = f32x4.splat(perGradient);
  const certain = f32x4.splat(certainAbove);
  const advance = i32x4.splat(4 * STRIDE);
  let phase = i32x4.add(i32x4.splat(seed), i32x4.mul(i32x4.splat(STRIDE), i32x4(0, 1, 2, 3)));
  let next = records;
  for (let first: usize = 0; first < rows << 2; first += 256) {
    let drawn: u64 = 0;
    for (let offset: usize = 0; offset < 256; offset += 16) {
      const at = first + offset;
      const size = inline.always(residualSizes(probabilities + at, labels + at, wanted));
      const chance = f32x4.mul(v128.load(weights + at), f32x4.add(base, f32x4.mul(slope, size)));
      const raised = v128.or(chance, v128.and(f32x4.gt(size, certain), f32x4.splat(f32.POSITIVE_INFINITY)));
      const capped = i32x4.min_s(raised, one);
      const uniform = f32x4.sub(v128.or(i32x4.shr_u(phase, 9), one), one);
      phase = i32x4.add(phase, advance);
      v128.store(chances + offset, capped);
      drawn |= (<u64>i32x4.bitmask(f32x4.gt(capped, uniform))) << (<u64>(offset >> 2));
    }
    for (; drawn; drawn &= drawn - 1) {
      const offset = (<usize>ctz(drawn)) << 2;
      const at = first + offset;
      const share = load<f32>(weights + at) / load<f32>(chances + offset);
      const residual = load<f32>(probabilities + at) - <f32>i32(load<i32>(labels + at) === label);
      store<f32>(next, secondOrder ? share * abs(residual) * (1 - abs(residual)) : share);
      store<f32>(next, share * residual, 4);
      store<i32>(next, load<i32>(counts + at), 8);
      store<usize>(next, at >> 2, 12);
      next += (<usize>(share > 0)) << 4;
    }
  }
  return (next - records) >> 4;
}

export function quantise(first: usize, end: usize, totals: usize): f64 {
  let bound: f64 = 1e-20;
  for (let at = first; at < end; at += 16) bound += load<f32>(at) + abs(load<f32>(at, 4));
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
    total += <f64>load<i32>(at) * probability * (1 - probability);
  }
  return total;
}
