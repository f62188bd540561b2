// Sets of bins as 256 bits. Nothing here branches on the data, since a wrong guess costs as much as a small node's work.

/** Turns 256 bytes of 0 or 255 into bits, and clears the bytes. Returns how many were set. */
export function packMarks(marks: usize, bits: usize): i32 {
  const zero = i8x16.splat(0);
  let count = 0;
  for (let part: usize = 0; part < 32; part += 8) {
    const at = marks + (part << 3);
    const low = u32(i8x16.bitmask(v128.load(at)) | (i8x16.bitmask(v128.load(at, 16)) << 16));
    const high = u32(i8x16.bitmask(v128.load(at, 32)) | (i8x16.bitmask(v128.load(at, 48)) << 16));
    const mask = u64(low) | (u64(high) << 32);
    store<u64>(bits + part, mask);
    count += i32(popcnt(mask));
    v128.store(at, zero);
    v128.store(at, zero, 16);
    v128.store(at, zero, 32);
    v128.store(at, zero, 48);
  }
  return count;
}

/** The set bit that has `rank` others below it. */
export function nthMark(bits: usize, rank: i32): i32 {
  let rest = rank;
  let place = 0;
  for (let part = 0; part < 3; part++) {
    const count = i32(popcnt(load<u64>(bits + usize(place >> 3))));
    const past = -i32(rest >= count);
    rest -= count & past;
    place += 64 & past;
  }
  let mask = load<u64>(bits + usize(place >> 3));
  for (let half = 32; half > 0; half >>= 1) {
    const count = i32(popcnt(mask & ((u64(1) << u64(half)) - 1)));
    const past = -i32(rest >= count);
    rest -= count & past;
    place += half & past;
    mask >>= u64(half & past);
  }
  return place;
}
