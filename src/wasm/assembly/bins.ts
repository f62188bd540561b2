// Turns quantities into bins. src/model/trees/bins.ts lays out the memory.

const MISSING_BIN: u32 = 255;
const SET_BYTES: usize = 32;
/** With more splits than this, comparing with each takes longer than searching all thresholds. */
const MOST_COMPARED: u64 = 20;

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

/** Two rounds of sixteen comparisons for each value. */
function search(thresholds: usize, values: usize, count: usize, bins: usize): void {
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

function narrow(a: v128, b: v128, c: v128, d: v128): v128 {
  return i8x16.narrow_i16x8_s(i16x8.narrow_i32x4_s(a, b), i16x8.narrow_i32x4_s(c, d));
}

/** Puts the values that are above `threshold` in `bin`, sixteen at a time. */
function raise(threshold: v128, bin: v128, values: usize, count: usize, bins: usize): void {
  for (let row: usize = 0; row < count; row += 16) {
    const at = values + (row << 2);
    const above = inline.always(
      narrow(
        f32x4.gt(v128.load(at), threshold),
        f32x4.gt(v128.load(at, 16), threshold),
        f32x4.gt(v128.load(at, 32), threshold),
        f32x4.gt(v128.load(at, 48), threshold),
      ),
    );
    v128.store(bins + row, i8x16.max_u(v128.load(bins + row), v128.and(above, bin)));
  }
}

function isMissing(at: usize): v128 {
  return f32x4.ne(v128.load(at), v128.load(at));
}

/** Gives each value the lowest bin that is on its side of every split. */
function compareWithSplits(thresholds: usize, splits: usize, values: usize, count: usize, bins: usize): void {
  for (let row: usize = 0; row < count; row += 16) {
    const at = values + (row << 2);
    const missing = inline.always(narrow(isMissing(at), isMissing(at + 16), isMissing(at + 32), isMissing(at + 48)));
    v128.store(bins + row, missing);
  }
  for (let word: usize = 0; word < SET_BYTES; word += 8) {
    for (let bits = load<u64>(splits + word); bits; bits &= bits - 1) {
      const bin = (word << 3) + usize(ctz(bits));
      raise(v128.load32_splat(thresholds + (bin << 2)), i8x16.splat(i8(bin + 1)), values, count, bins);
    }
  }
}

/**
 * `thresholds` has room for 256 floats, of which the first `known` ascend. `splits` has a bit for each bin that must be told from
 * the next. `values` and `bins` have room for whole sixteens.
 */
export function binQuantities(
  thresholds: usize,
  known: usize,
  splits: usize,
  values: usize,
  count: usize,
  bins: usize,
): void {
  for (let at = known << 2; at < 1024; at += 4) store<f32>(thresholds + at, f32.POSITIVE_INFINITY);
  let splitCount: u64 = 0;
  for (let word: usize = 0; word < SET_BYTES; word += 8) splitCount += popcnt(load<u64>(splits + word));
  if (splitCount > MOST_COMPARED) search(thresholds, values, count, bins);
  else compareWithSplits(thresholds, splits, values, count, bins);
}
