function plusProduct(sum: v128, a: v128, b: v128): v128 {
  return f32x4.add(sum, f32x4.mul(a, b));
}

function addAt(at: usize, values: v128): void {
  v128.store(at, f32x4.add(v128.load(at), values));
}

function laneSum(values: v128): f32 {
  const pairs = f32x4.add(values, v128.shuffle<f32>(values, values, 2, 3, 0, 1));
  return f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1);
}

/** e^x, with x held within ±30 so that neither it nor its square overflows or turns subnormal. NaN stays NaN. */
function exp(x: v128): v128 {
  const held = f32x4.pmin(f32x4.pmax(x, f32x4.splat(-30)), f32x4.splat(30));
  // Adding 1.5 × 2^23 rounds to a whole number and leaves it in the low bits.
  const shifter = f32x4.splat(12582912);
  const shifted = plusProduct(shifter, held, f32x4.splat(Mathf.LOG2E));
  const rest = plusProduct(held, f32x4.sub(shifter, shifted), f32x4.splat(Mathf.LN2));
  let series = plusProduct(f32x4.splat(1.0 / 120), rest, f32x4.splat(1.0 / 720));
  series = plusProduct(f32x4.splat(1.0 / 24), rest, series);
  series = plusProduct(f32x4.splat(1.0 / 6), rest, series);
  series = plusProduct(f32x4.splat(0.5), rest, series);
  series = plusProduct(f32x4.splat(1), rest, series);
  series = plusProduct(f32x4.splat(1), rest, series);
  return f32x4.mul(series, i32x4.add(i32x4.shl(shifted, 23), f32x4.splat(1)));
}

// Exported in a list, since the compiler warns of every `export function` that takes a vector.
export { addAt, exp, laneSum, plusProduct };
