// Clusters of rows and their shapes. src/model/anomaly/mixture-kernel.ts describes the functions.
// Matrices are square, with lines of `size` numbers, a multiple of 4. Within a cluster most columns never vary, so
// every loop passes over the zeros that they give.

import { laneSum, plusProduct } from "./shared/simd";

export { dotRows } from "./shared/matrix";

/** Adds a multiple of one line of doubles to another, from the pair that holds `start` to the one before `end`. */
function addScaled(into: usize, from: usize, factor: f64, start: usize, end: usize): void {
  const factors = f64x2.splat(factor);
  for (let at = (start & ~1) << 3; at < end << 3; at += 16) {
    v128.store(into + at, f64x2.add(v128.load(into + at), f64x2.mul(factors, v128.load(from + at))));
  }
}

export function pickNearest(products: usize, rows: usize, centres: usize, count: usize, size: usize, out: usize): void {
  for (let centre: usize = 0; centre < count; centre++) {
    let squares = f32x4.splat(0);
    for (let at = centres + ((centre * size) << 2), end = at + (size << 2); at < end; at += 16) {
      squares = plusProduct(squares, v128.load(at), v128.load(at));
    }
    store<f32>(products + ((rows * count + centre) << 2), laneSum(squares) / 2);
  }
  const halfSquares = products + ((rows * count) << 2);
  // No centre past the last can be the nearest.
  v128.store(halfSquares + (count << 2), f32x4.splat(f32.POSITIVE_INFINITY));
  for (let row: usize = 0; row < rows; row++) {
    const own = products + ((row * count) << 2);
    let best = f32x4.splat(f32.NEGATIVE_INFINITY);
    for (let at: usize = 0; at < count << 2; at += 16) {
      best = f32x4.pmax(best, f32x4.sub(v128.load(own + at), v128.load(halfSquares + at)));
    }
    best = f32x4.pmax(best, v128.shuffle<f32>(best, best, 2, 3, 0, 1));
    best = f32x4.pmax(best, v128.shuffle<f32>(best, best, 1, 0, 3, 2));
    let nearest: usize = 0;
    for (let at: usize = 0; at < count << 2; at += 16) {
      const lanes = i32x4.bitmask(f32x4.eq(best, f32x4.sub(v128.load(own + at), v128.load(halfSquares + at))));
      if (lanes === 0) continue;
      nearest = (at >> 2) + usize(ctz(lanes));
      break;
    }
    store<usize>(out + (row << 2), nearest);
  }
}

function sumRows(sums: usize, sizes: usize, rows: usize, nearest: usize, count: usize, size: usize): void {
  for (let row: usize = 0; row < count; row++) {
    const cluster = load<usize>(nearest + (row << 2));
    store<u32>(sizes + (cluster << 2), load<u32>(sizes + (cluster << 2)) + 1);
    let sum = sums + ((cluster * size) << 3);
    for (let at = rows + ((row * size) << 2), end = at + (size << 2); at < end; at += 8, sum += 16) {
      v128.store(sum, f64x2.add(v128.load(sum), f64x2.promote_low_f32x4(v128.load64_zero(at))));
    }
  }
}

export function moveCentres(
  centres: usize,
  clusters: usize,
  rows: usize,
  nearest: usize,
  count: usize,
  size: usize,
  sums: usize,
  sizes: usize,
): usize {
  sumRows(sums, sizes, rows, nearest, count, size);
  let next = centres;
  for (const end = sizes + (clusters << 2); sizes < end; sizes += 4, sums += size << 3) {
    const members = f64x2.splat(f64(load<u32>(sizes)));
    if (!load<u32>(sizes)) continue;
    for (let at = sums; at < sums + (size << 3); at += 16, next += 8) {
      v128.store64_lane(next, f32x4.demote_f64x2_zero(f64x2.div(v128.load(at), members)), 0);
    }
  }
  return (next - centres) / (size << 2);
}

export function listMembers(nearest: usize, count: usize, cluster: u32, members: usize): void {
  for (let row: usize = 0; row < count; row += 4) {
    let found = i32x4.bitmask(i32x4.eq(v128.load(nearest + (row << 2)), i32x4.splat(cluster)));
    for (; found; found &= found - 1, members += 4) store<usize>(members, row + usize(ctz(found)));
  }
}

function offsetPair(row: usize, centre: usize, at: usize): v128 {
  return f64x2.promote_low_f32x4(f32x4.sub(v128.load64_zero(row + at), v128.load64_zero(centre + at)));
}

/** Exported so that it stays a function of its own, which the engine can optimise in the middle of a long call. */
export function addScatter(
  scatter: usize,
  a: usize,
  b: usize,
  c: usize,
  d: usize,
  centre: usize,
  size: usize,
  spare: usize,
): void {
  // `spare` holds the offsets in pairs of columns: two of a, two of b, two of c, two of d, and then the next two.
  for (let at: usize = 0; at < size << 2; at += 8) {
    v128.store(spare + (at << 3), inline.always(offsetPair(a, centre, at)));
    v128.store(spare + (at << 3), inline.always(offsetPair(b, centre, at)), 16);
    v128.store(spare + (at << 3), inline.always(offsetPair(c, centre, at)), 32);
    v128.store(spare + (at << 3), inline.always(offsetPair(d, centre, at)), 48);
  }
  for (let line: usize = 0; line < size; line++) {
    let pair = spare + ((line >> 1) << 6);
    const own = pair + ((line & 1) << 3);
    const ofA = v128.load64_splat(own);
    const ofB = v128.load64_splat(own, 16);
    const ofC = v128.load64_splat(own, 32);
    const ofD = v128.load64_splat(own, 48);
    if (!v128.any_true(v128.or(v128.or(ofA, ofB), v128.or(ofC, ofD)))) continue;
    const start = scatter + ((line * size) << 3);
    for (let at = start + ((line & ~1) << 3); at < start + (size << 3); at += 16, pair += 64) {
      const first = f64x2.add(f64x2.mul(ofA, v128.load(pair)), f64x2.mul(ofB, v128.load(pair, 16)));
      const second = f64x2.add(f64x2.mul(ofC, v128.load(pair, 32)), f64x2.mul(ofD, v128.load(pair, 48)));
      v128.store(at, f64x2.add(v128.load(at), f64x2.add(first, second)));
    }
  }
}

export function scatterOf(
  scatter: usize,
  rows: usize,
  members: usize,
  count: usize,
  centre: usize,
  size: usize,
  spare: usize,
): void {
  for (let next: usize = 0; next < count; next += 4) {
    // The centre itself adds nothing, so it fills up the last four.
    const at = members + (next << 2);
    const a = rows + load<usize>(at) * (size << 2);
    const b = next + 1 < count ? rows + load<usize>(at, 4) * (size << 2) : centre;
    const c = next + 2 < count ? rows + load<usize>(at, 8) * (size << 2) : centre;
    const d = next + 3 < count ? rows + load<usize>(at, 12) * (size << 2) : centre;
    addScatter(scatter, a, b, c, d, centre, size, spare);
  }
}

export function copyTriangle(square: usize, size: usize, triangle: usize, width: usize, toSquare: bool): void {
  for (let line: usize = 0; line < width; line++) {
    for (let at = square + ((line * size + line) << 2), end = at + ((width - line) << 2); at < end; at += 4) {
      store<u32>(toSquare ? at : triangle, load<u32>(toSquare ? triangle : at));
      triangle += 4;
    }
  }
}

/** Elimination leaves the pivots of the covariance, and turns the identity in `spare` into the inverse of its factor. */
export function whiten(scatter: usize, size: usize, rows: f64, floor: f64, spare: usize, whitening: usize): void {
  const lineBytes = size << 3;
  memory.fill(spare, 0, size * lineBytes);
  for (let line: usize = 0; line < size; line++) {
    const upper = scatter + line * lineBytes;
    const lower = spare + line * lineBytes;
    const pivot = max(0, load<f64>(upper + (line << 3))) + floor * rows;
    store<f64>(lower + (line << 3), 1);
    for (let other = line + 1; other < size; other++) {
      const factor = -load<f64>(upper + (other << 3)) / pivot;
      if (factor === 0) continue;
      inline.always(addScaled(scatter + other * lineBytes, upper, factor, other, size));
      inline.always(addScaled(spare + other * lineBytes, lower, factor, 0, line + 1));
    }
    const scale = sqrt(rows / pivot);
    for (let at: usize = 0; at <= line; at++) {
      store<f32>(whitening + ((at * size + line) << 2), f32(scale * load<f64>(lower + (at << 3))));
    }
  }
  memory.fill(scatter, 0, size * lineBytes);
}

function squaredDistance(row: usize, centre: usize, whitening: usize, size: usize, whitened: usize, spare: usize): f32 {
  const lineBytes = size << 2;
  // `spare` lists the offsets that are not 0, each with its line. Sixteen sums at a time then stay in registers.
  let listed = spare;
  for (let block: usize = 0; block < lineBytes; block += 64) {
    for (let place = block, end = min(block + 64, lineBytes); place < end; place += 4) {
      const offset = load<f32>(row + place) - load<f32>(centre + place);
      store<f32>(listed, offset);
      store<usize>(listed, whitening + place * size, 4);
      listed += usize(offset !== 0) << 3;
    }
    let first = f32x4.splat(0);
    let second = first;
    let third = first;
    let fourth = first;
    for (let entry = spare; entry < listed; entry += 8) {
      const offsets = v128.load32_splat(entry);
      const line = load<usize>(entry, 4) + block;
      first = plusProduct(first, offsets, v128.load(line));
      second = plusProduct(second, offsets, v128.load(line, 16));
      third = plusProduct(third, offsets, v128.load(line, 32));
      fourth = plusProduct(fourth, offsets, v128.load(line, 48));
    }
    v128.store(whitened + block, first);
    v128.store(whitened + block, second, 16);
    v128.store(whitened + block, third, 32);
    v128.store(whitened + block, fourth, 48);
  }
  let squares = f32x4.splat(0);
  for (let at = whitened; at < whitened + lineBytes; at += 16) {
    squares = plusProduct(squares, v128.load(at), v128.load(at));
  }
  return laneSum(squares);
}

export function distancesToNearest(
  rows: usize,
  count: usize,
  nearest: usize,
  centres: usize,
  whitenings: usize,
  size: usize,
  whitened: usize,
  spare: usize,
  out: usize,
): void {
  for (let at: usize = 0; at < count << 2; at += 4) {
    const start = load<usize>(nearest + at) * (size << 2);
    const distance = squaredDistance(
      rows + at * size,
      centres + start,
      whitenings + start * size,
      size,
      whitened,
      spare,
    );
    store<f32>(out + at, distance);
  }
}
