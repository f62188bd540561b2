// Cuts a row into cells, and reads the plain ones with few branches, since their lengths cannot be predicted.

const POINT: i8 = 0x2e;
const ZERO: i8 = 0x30;
const ZEROS: u64 = 0x3030303030303030;
const IRREGULAR: f64 = -1;
/** Room for a Unix time in microseconds, which a double holds exactly, and its point. */
const LONGEST_NUMBER: usize = 17;
const LONGEST_IPV4: usize = 15;

function placesOf(at: usize, code: v128): u64 {
  return u64(i8x16.bitmask(i8x16.eq(v128.load(at), code)));
}

function nonDigits(at: usize): u32 {
  return i8x16.bitmask(i8x16.gt_u(i8x16.sub(v128.load(at), i8x16.splat(ZERO)), i8x16.splat(9)));
}

/**
 * Writes at `starts` where each of the first `width` cells starts, and one more; up to 64 further words may be spoilt.
 * False if the row has too few.
 */
export function cutCells(start: usize, end: usize, separator: i32, width: usize, starts: usize): bool {
  const code = i8x16.splat(i8(separator));
  let count: usize = 1;
  store<u32>(starts, start);
  for (let at = start; at < end && count <= width; at += 64) {
    let found =
      placesOf(at, code) |
      (placesOf(at + 16, code) << 16) |
      (placesOf(at + 32, code) << 32) |
      (placesOf(at + 48, code) << 48);
    found &= u64.MAX_VALUE >> u64(64 - min<usize>(64, end - at));
    let out = starts + 4 * count;
    count += usize(popcnt(found));
    for (; found; out += 16) {
      store<u32>(out, at + 1 + usize(ctz(found)));
      found &= found - 1;
      store<u32>(out, at + 1 + usize(ctz(found)), 4);
      found &= found - 1;
      store<u32>(out, at + 1 + usize(ctz(found)), 8);
      found &= found - 1;
      store<u32>(out, at + 1 + usize(ctz(found)), 12);
      found &= found - 1;
    }
  }
  store<u32>(starts + 4 * count, end + 1);
  return count >= width;
}

/** Of one to eight digits. Shifting out the bytes that follow brings in leading zeros. */
function fewDigits(at: usize, count: usize): i64 {
  const digits = (load<u64>(at) ^ ZEROS) << u64(64 - 8 * count);
  const pairs = ((digits * (1 + (10 << 8))) >> 8) & 0x00ff00ff00ff00ff;
  const fours = ((pairs * (1 + (100 << 16))) >> 16) & 0x0000ffff0000ffff;
  return (fours * (1 + (u64(10000) << 32))) >> 32;
}

/** Of one to sixteen. */
function digitsAt(at: usize, count: usize): i64 {
  if (count <= 8) return inline.always(fewDigits(at, count));
  return inline.always(fewDigits(at, count - 8)) * 100_000_000 + inline.always(fewDigits(at + count - 8, 8));
}

/** Digits, with at most one point between them. `IRREGULAR` for anything else. */
export function numberIn(start: usize, end: usize): f64 {
  const length = end - start;
  if (length - 1 >= LONGEST_NUMBER) return IRREGULAR;
  const point = min<usize>(length, ctz(inline.always(nonDigits(start)) | (1 << 16)));
  if (point === 0) return IRREGULAR;
  const whole = inline.always(digitsAt(start, point));
  if (point === length) return f64(whole);
  const decimals = length - point - 1;
  const fraction = start + point + 1;
  if (load<i8>(start + point) !== POINT || decimals === 0) return IRREGULAR;
  if (usize(ctz(inline.always(nonDigits(fraction)))) < decimals) return IRREGULAR;
  let scale: i64 = 1;
  for (let place: usize = 0; place < decimals; place++) scale *= 10;
  return f64(whole * scale + inline.always(digitsAt(fraction, decimals))) / f64(scale);
}

/** Above 255 unless it has one to three digits. */
function partAt(at: usize, count: usize): u32 {
  const digits = (load<u32>(at) ^ u32(ZEROS)) << (32 - 8 * u32(count));
  const pairs = ((digits * (1 + (10 << 8))) >> 8) & 0x00ff00ff;
  return ((pairs * (1 + (100 << 16))) >> 16) | (u32(count - 1 > 2) << 8);
}

/** Writes a dotted address of the usual form at `out`. False for anything else. */
export function ipv4In(start: usize, end: usize, out: usize): bool {
  const length = end - start;
  if (length > LONGEST_IPV4) return false;
  const within = (1 << u32(length)) - 1;
  const points = u32(placesOf(start, i8x16.splat(POINT))) & within;
  if ((inline.always(nonDigits(start)) & within) !== points || popcnt(points) !== 3) return false;
  const second: usize = ctz(points) + 1;
  const third: usize = ctz(points & (points - 1)) + 1;
  const fourth: usize = 32 - clz(points);
  const a = inline.always(partAt(start, second - 1));
  const b = inline.always(partAt(start + second, third - second - 1));
  const c = inline.always(partAt(start + third, fourth - third - 1));
  const d = inline.always(partAt(start + fourth, length - fourth));
  store<u32>(out, (a << 24) | (b << 16) | (c << 8) | d);
  return (a | b | c | d) <= 255;
}
