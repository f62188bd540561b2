/** The first place from `from` that holds either byte, or `to`. */
export function findEither(one: i32, other: i32, from: usize, to: usize): usize {
  const ones = i8x16.splat(i8(one));
  const others = i8x16.splat(i8(other));
  for (let at = from; at < to; at += 32) {
    const low = v128.load(at);
    const high = v128.load(at, 16);
    const found =
      i8x16.bitmask(v128.or(i8x16.eq(low, ones), i8x16.eq(low, others))) |
      (i8x16.bitmask(v128.or(i8x16.eq(high, ones), i8x16.eq(high, others))) << 16);
    if (found) return min(to, at + ctz(found));
  }
  return to;
}
