// Parquet's mix of repeated and bit-packed runs, in which it stores levels and places in a dictionary.

import { readVarint, varint } from "./varint";

const RUN_TOO_LONG: i32 = -1;
const ENDS_EARLY: i32 = -2;
const OUT_OF_RANGE: i32 = -3;
/** Writers fill out a page's last run, DuckDB to 256 values. */
const MAX_PADDING: u64 = 4096;
/** So many bits lie within four bytes wherever they start, and no dictionary is allowed more. */
const MOST_BITS: u32 = 25;

/** For four values that start at `bits`, the bytes that hold each. */
function bytesAt(bits: v128): v128 {
  return i32x4.add(i32x4.mul(i32x4.shr_u(bits, 3), i32x4.splat(0x01010101)), i32x4.splat(0x03020100));
}

/** Lanes cannot be shifted by different amounts, but can be multiplied so that each value starts at bit 7. */
function raisersAt(bits: v128): v128 {
  const powers = i8x16(-128, 64, 32, 16, 8, 4, 2, 1, 0, 0, 0, 0, 0, 0, 0, 0);
  return v128.and(i8x16.swizzle(powers, v128.and(bits, i32x4.splat(7))), i32x4.splat(255));
}

function fourValues(from: usize, bytes: v128, raisers: v128, mask: v128): v128 {
  return v128.and(i32x4.shr_u(i32x4.mul(i8x16.swizzle(v128.load(from), bytes), raisers), 7), mask);
}

/** Eight values at a time, which take `width` bytes. */
function unpack(from: usize, width: u32, out: usize, end: usize): void {
  const lowBits = i32x4.mul(i32x4(0, 1, 2, 3), i32x4.splat(width));
  const highBits = i32x4.add(lowBits, i32x4.splat((4 * width) & 7));
  const lowBytes = bytesAt(lowBits);
  const highBytes = bytesAt(highBits);
  const lowRaisers = raisersAt(lowBits);
  const highRaisers = raisersAt(highBits);
  const mask = i32x4.splat((1 << min(width, MOST_BITS)) - 1);
  for (; out < end; out += 32, from += width) {
    v128.store(out, inline.always(fourValues(from, lowBytes, lowRaisers, mask)));
    v128.store(out, inline.always(fourValues(from + (width >> 1), highBytes, highRaisers, mask)), 16);
  }
}

function repeat(from: usize, width: u32, out: usize, end: usize): void {
  const values = i32x4.splat(u32(load<u64>(from) & ((u64(1) << ((width + 7) & ~7)) - 1)));
  for (; out < end; out += 16) v128.store(out, values);
}

/** How many of the values are `highest`, which none may pass. */
function countHighest(at: usize, end: usize, highest: u32): i32 {
  const limit = i32x4.splat(highest);
  const padding = i32(at - end) & 15;
  let top = limit;
  let matches = i32x4.replace_lane(i32x4.splat(0), 0, -(padding >> 2));
  v128.store(end, limit);
  for (; at < end; at += 16) {
    top = i32x4.max_u(top, v128.load(at));
    matches = i32x4.sub(matches, i32x4.eq(v128.load(at), limit));
  }
  if (v128.any_true(v128.xor(top, limit))) return OUT_OF_RANGE;
  const pairs = i32x4.add(matches, v128.shuffle<i32>(matches, matches, 2, 3, 0, 1));
  return i32x4.extract_lane(pairs, 0) + i32x4.extract_lane(pairs, 1);
}

export function decodeRuns(at: usize, length: usize, width: u32, count: u32, highest: u32, start: usize): i32 {
  const end = at + length;
  let out = start;
  for (let left = count; left > 0; ) {
    at = readVarint(at, end);
    if (!at) return ENDS_EARLY;
    const packed = (varint & 1) === 1;
    if (varint >> 1 > (packed ? (left + MAX_PADDING) >> 3 : left + MAX_PADDING)) return RUN_TOO_LONG;
    const taken = min(u32(varint >> 1) << (packed ? 3 : 0), left);
    const bytes = usize((packed ? taken * width : width) + 7) >> 3;
    if (bytes > end - at) return ENDS_EARLY;
    if (packed) inline.always(unpack(at, width, out, out + (taken << 2)));
    else inline.always(repeat(at, width, out, out + (taken << 2)));
    left -= taken;
    out += taken << 2;
    at += bytes;
  }
  return countHighest(start, out, highest);
}
