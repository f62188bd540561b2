// Mixes a column into the hashes of its rows, four at a time. src/table/repeats.ts lays out the memory.

export function absorb(hashes: usize, values: usize, count: usize, multiplier: i32): void {
  const nan = i32x4.splat(0x7fc00000);
  const zero = f32x4.splat(0);
  const factor = i32x4.splat(multiplier);
  for (let at: usize = 0; at < count << 2; at += 16) {
    // Zero has two bit patterns and NaN has many.
    const value = v128.load(values + at);
    const word = v128.bitselect(v128.and(value, f32x4.ne(value, zero)), nan, f32x4.eq(value, value));
    const mixed = i32x4.mul(v128.xor(v128.load(hashes + at), v128.xor(word, i32x4.shr_u(word, 15))), factor);
    v128.store(hashes + at, v128.xor(mixed, i32x4.shr_u(mixed, 16)));
  }
}
