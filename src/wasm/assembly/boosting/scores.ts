const SPLIT_BYTES = 64;
const SMALLEST_PROBABILITY: f32 = 1e-15;

// A split moves some rows of one leaf to a new leaf, whose number is higher than any so far.

function routeByRange(column: usize, rows: usize, leaves: usize, from: v128, to: v128, low: i32, span: i32): void {
  // Shifted by 128, since the comparison is signed.
  const start = i8x16.splat(<i8>(low + 128));
  const limit = i8x16.splat(<i8>(span + 128));
  for (let at: usize = 0; at < rows; at += 32) {
    const first = v128.load(leaves + at);
    const second = v128.load(leaves + at, 16);
    const firstMoves = v128.and(i8x16.eq(first, from), i8x16.gt_s(limit, i8x16.sub(v128.load(column + at), start)));
    const secondMoves = v128.and(
      i8x16.eq(second, from),
      i8x16.gt_s(limit, i8x16.sub(v128.load(column + at, 16), start)),
    );
    v128.store(leaves + at, i8x16.max_u(first, v128.and(firstMoves, to)));
    v128.store(leaves + at, i8x16.max_u(second, v128.and(secondMoves, to)), 16);
  }
}

function routeBySet(column: usize, rows: usize, leaves: usize, from: v128, to: v128, set: usize): void {
  const lowSet = v128.load(set);
  const highSet = v128.load(set, 16);
  const bits = i8x16(1, 2, 4, 8, 16, 32, 64, -128, 0, 0, 0, 0, 0, 0, 0, 0);
  const seven = i8x16.splat(7);
  const sixteen = i8x16.splat(16);
  for (let at: usize = 0; at < rows; at += 16) {
    const bins = v128.load(column + at);
    const index = i8x16.shr_u(bins, 3);
    const bytes = v128.or(i8x16.swizzle(lowSet, index), i8x16.swizzle(highSet, i8x16.sub(index, sixteen)));
    const bit = i8x16.swizzle(bits, v128.and(bins, seven));
    const leaf = v128.load(leaves + at);
    const moves = v128.and(i8x16.eq(leaf, from), i8x16.eq(v128.and(bytes, bit), bit));
    v128.store(leaves + at, i8x16.max_u(leaf, v128.and(moves, to)));
  }
}

export function applyTree(
  splits: usize,
  splitCount: i32,
  factors: usize,
  firstRow: usize,
  rows: usize,
  leaves: usize,
  probabilities: usize,
): void {
  memory.fill(leaves, 0, rows);
  for (let index = 0; index < splitCount; index++) {
    const split = splits + index * SPLIT_BYTES;
    const column = load<usize>(split, 32) + firstRow;
    const from = v128.load8_splat(split, 36);
    const to = i8x16.splat(<i8>(index + 1));
    const span = load<i32>(split, 44);
    if (span) routeByRange(column, rows, leaves, from, to, load<i32>(split, 40), span);
    else routeBySet(column, rows, leaves, from, to, split);
  }
  let at = probabilities + (firstRow << 2);
  for (let leaf = leaves; leaf < leaves + rows; leaf += 4) {
    let factor = v128.load32_zero(factors + ((<usize>load<u8>(leaf)) << 2));
    factor = v128.load32_lane(factors + ((<usize>load<u8>(leaf, 1)) << 2), factor, 1);
    factor = v128.load32_lane(factors + ((<usize>load<u8>(leaf, 2)) << 2), factor, 2);
    factor = v128.load32_lane(factors + ((<usize>load<u8>(leaf, 3)) << 2), factor, 3);
    v128.store(at, f32x4.mul(v128.load(at), factor));
    at += 16;
  }
}

export function normalise(probabilities: usize, classBytes: usize, classes: usize, rows: usize): void {
  const smallest = f32x4.splat(SMALLEST_PROBABILITY);
  for (let first = probabilities; first < probabilities + (rows << 2); first += 16) {
    const end = first + classes * classBytes;
    let total = f32x4.splat(0);
    for (let at = first; at < end; at += classBytes) total = f32x4.add(total, v128.load(at));
    const factor = f32x4.div(f32x4.splat(1), total);
    for (let at = first; at < end; at += classBytes) {
      v128.store(at, i32x4.max_s(f32x4.mul(v128.load(at), factor), smallest));
    }
  }
}
