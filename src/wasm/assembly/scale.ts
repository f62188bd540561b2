// Measures and scales a run of one column's values. src/model/scale-kernel.ts describes the functions.

function plusProduct(sum: v128, a: v128, b: v128): v128 {
  return f64x2.add(sum, f64x2.mul(a, b));
}

// ln(1 + |x|) = power × ln 2 + 2 × artanh(ratio), to within a few units in the last place. It takes two loops, since
// the processor overlaps short rounds better. Loops that test at their end keep their constants outside.

/** Replaces each double with its first term, and writes its ratio `gap` bytes on, both with its sign. */
function reduce(at: usize, end: usize, gap: usize): void {
  do {
    const x = v128.load(at);
    const one = f64x2.splat(1);
    const whole = f64x2.add(one, f64x2.abs(x));
    const power = i64x2.shr_u(i64x2.sub(whole, f64x2.splat(Math.SQRT1_2)), 52);
    // Between √½ and √2.
    const rest = i64x2.sub(whole, i64x2.shl(power, 52));
    // Set in the low bits of 2^52, a whole number becomes a float.
    const shifter = f64x2.splat(4503599627370496);
    const term = f64x2.mul(f64x2.sub(v128.or(power, shifter), shifter), f64x2.splat(Math.LN2));
    const sign = i64x2.shl(f64x2.lt(x, f64x2.splat(0)), 63);
    v128.store(at, v128.or(v128.or(term, sign), f64x2.ne(x, x)));
    v128.store(at + gap, v128.xor(f64x2.div(f64x2.sub(rest, one), f64x2.add(rest, one)), sign));
    at += 16;
  } while (at < end);
}

/** Adds 2 × artanh(ratio) = Σ 2 × ratio^n / n, over odd n. */
function addSeries(at: usize, end: usize, gap: usize): void {
  do {
    const ratio = v128.load(at + gap);
    const square = f64x2.mul(ratio, ratio);
    const fourth = f64x2.mul(square, square);
    let upper = plusProduct(f64x2.splat(2.0 / 15), fourth, f64x2.splat(2.0 / 19));
    let lower = plusProduct(f64x2.splat(2.0 / 13), fourth, f64x2.splat(2.0 / 17));
    upper = plusProduct(f64x2.splat(2.0 / 11), fourth, upper);
    lower = plusProduct(f64x2.splat(2.0 / 9), fourth, lower);
    upper = plusProduct(f64x2.splat(2.0 / 7), fourth, upper);
    lower = plusProduct(f64x2.splat(2.0 / 5), fourth, lower);
    upper = plusProduct(f64x2.splat(2.0 / 3), fourth, upper);
    const tail = plusProduct(f64x2.mul(square, upper), fourth, lower);
    v128.store(at, f64x2.add(v128.load(at), plusProduct(f64x2.add(ratio, ratio), ratio, tail)));
    at += 16;
  } while (at < end);
}

/** Writes the values, or their signed logarithms, as doubles, with NaN after the last. */
function widen(values: usize, count: usize, logarithm: bool, doubles: usize): void {
  store<f32>(values + (count << 2), f32.NaN);
  for (let at: usize = 0; at < count << 2; at += 8) {
    v128.store(doubles + (at << 1), f64x2.promote_low_f32x4(v128.load64_zero(values + at)));
  }
  if (!logarithm) return;
  const gap = (count + 2) << 3;
  reduce(doubles, doubles + (count << 3), gap);
  addSeries(doubles, doubles + (count << 3), gap);
}

function addLanes(total: usize, pair: v128): void {
  store<f64>(total, load<f64>(total) + f64x2.extract_lane(pair, 0) + f64x2.extract_lane(pair, 1));
}

export function measure(values: usize, count: usize, logarithm: bool, doubles: usize, totals: usize): void {
  widen(values, count, logarithm, doubles);
  const end = doubles + (count << 3);
  for (let at = doubles; at < end && Number.isNaN(load<f64>(totals)); at += 8) store<f64>(totals, load<f64>(at));
  const origin = v128.load64_splat(totals);
  let present = f64x2.splat(0);
  let sum = present;
  let squares = present;
  let least = v128.load64_splat(totals, 32);
  let most = v128.load64_splat(totals, 40);
  for (let at = doubles; at < end; at += 16) {
    const pair = v128.load(at);
    const known = f64x2.eq(pair, pair);
    const offset = v128.and(known, f64x2.sub(pair, origin));
    present = f64x2.add(present, v128.and(known, f64x2.splat(1)));
    sum = f64x2.add(sum, offset);
    squares = plusProduct(squares, offset, offset);
    least = f64x2.pmin(least, pair);
    most = f64x2.pmax(most, pair);
  }
  addLanes(totals + 8, present);
  addLanes(totals + 16, sum);
  addLanes(totals + 24, squares);
  store<f64>(totals, min(f64x2.extract_lane(least, 0), f64x2.extract_lane(least, 1)), 32);
  store<f64>(totals, max(f64x2.extract_lane(most, 0), f64x2.extract_lane(most, 1)), 40);
}

export function scale(
  values: usize,
  count: usize,
  logarithm: bool,
  doubles: usize,
  centre: f64,
  factor: f64,
  fill: f64,
  limit: f64,
  out: usize,
  rowBytes: usize,
): void {
  widen(values, count, logarithm, doubles);
  for (let at: usize = 0; at < count << 2; at += 8, out += 2 * rowBytes) {
    const pair = v128.load(doubles + (at << 1));
    const moved = f64x2.mul(f64x2.sub(pair, f64x2.splat(centre)), f64x2.splat(factor));
    const filled = v128.bitselect(moved, f64x2.splat(fill), f64x2.eq(pair, pair));
    const held = f64x2.pmin(f64x2.pmax(filled, f64x2.splat(-limit)), f64x2.splat(limit));
    const floats = f32x4.demote_f64x2_zero(held);
    v128.store32_lane(out, floats, 0);
    v128.store32_lane(out + rowBytes, floats, 1);
  }
}

export function oneHot(values: usize, count: usize, codes: usize, slots: usize, out: usize, rowBytes: usize): void {
  for (const end = values + (count << 2); values < end; values += 4, out += rowBytes) {
    const value = f64(load<f32>(values));
    for (let at: usize = 0; at < slots << 2; at += 4) store<f32>(out + at, f32(load<f64>(codes + 2 * at) === value));
  }
}
