// Turns quantities into bins by two rounds of sixteen comparisons. src/model/trees/bins.ts lays out the memory.

const MISSING_BIN: u32 = 255;

/** How many of sixteen floats are below `value`. */
function countBelow(value: v128, a: v128, b: v128, c: v128, d: v128): u32 {
  const low = i16x8.narrow_i32x4_s(f32x4.lt(a, value), f32x4.lt(b, value));
  const high = i16x8.narrow_i32x4_s(f32x4.lt(c, value), f32x4.lt(d, value));
  return popcnt(i8x16.bitmask(i8x16.narrow_i16x8_s(low, high)));
}

/** The last float of each of four runs of sixteen. */
function runEnds(runs: usize): v128 {
  return f32x4(load<f32>(runs, 60), load<f32>(runs, 124), load<f32>(runs, 188), load<f32>(runs, 252));
}

/** `thresholds` is 256 ascending floats, filled out with infinity. */
export function binQuantities(thresholds: usize, values: usize, count: usize, bins: usize): void {
  const a = runEnds(thresholds);
  const b = runEnds(thresholds + 256);
  const c = runEnds(thresholds + 512);
  const d = runEnds(thresholds + 768);
  for (let row: usize = 0; row < count; row++) {
    const value = v128.load32_splat(values + (row << 2));
    const first = inline.always(countBelow(value, a, b, c, d)) << 4;
    const run = thresholds + (first << 2);
    const rest = inline.always(
      countBelow(value, v128.load(run), v128.load(run, 16), v128.load(run, 32), v128.load(run, 48)),
    );
    const missing = i32x4.extract_lane(f32x4.ne(value, value), 0) & MISSING_BIN;
    store<u8>(bins + row, first | rest | missing);
  }
}
