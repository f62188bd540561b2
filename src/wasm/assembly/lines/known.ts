// The table of src/input/logs/known-values.ts. A place holds a length, a hash, and then whole vectors of text.

import { findEither } from "./find";

const LENGTH: usize = 0;
/** Of the last stretch that was not found here. */
const MISSED: usize = 4;
const TEXT: usize = 16;
const NOT_KEPT: i32 = -1;
const EQUALS = 0x3d;
const QUOTE = 0x22;

/** With zeros after the first `count` bytes. */
function leading(at: usize, count: usize): v128 {
  const places = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  return v128.and(v128.load(at), i8x16.lt_s(places, i8x16.splat(i8(count))));
}

/** Its top bits are the best mixed. */
function hashOf(from: usize, whole: usize, last: v128): u32 {
  let lanes = last;
  for (let at: usize = 0; at < whole; at += 16)
    lanes = i32x4.add(i32x4.mul(lanes, i32x4.splat(0x2c1b3c6d)), v128.load(from + at));
  const low = u64(i64x2.extract_lane(lanes, 0)) * 0x9e3779b97f4a7c15;
  const mixed = (rotl(low, 32) + u64(i64x2.extract_lane(lanes, 1))) * 0xd6e8feb86659fd93;
  return u32(mixed >> 32);
}

/**
 * The place of a stretch in the table at `table`, whose places are `stride` bytes apart and numbered by the bits of a
 * hash above `shift`. If it is not there: `NOT_KEPT`, or -2 less the place that it has now been given.
 */
export function lookUp(table: usize, stride: usize, shift: u32, from: usize, to: usize): i32 {
  const length = to - from;
  const whole = length & ~15;
  const last = inline.always(leading(from + whole, length & 15));
  const hash = inline.always(hashOf(from, whole, last));
  const place = hash >> shift;
  const entry = table + usize(place) * stride;
  let differences = v128.xor(last, v128.load(entry + whole, TEXT));
  for (let at: usize = 0; at < whole; at += 16)
    differences = v128.or(differences, v128.xor(v128.load(from + at), v128.load(entry + at, TEXT)));
  if (load<u32>(entry, LENGTH) === u32(length) && !v128.any_true(differences)) return place;
  const recurs = load<u32>(entry, MISSED) === hash;
  store<u32>(entry, hash, MISSED);
  // Nothing is masked yet, and a query, a form or JSON may hold a password.
  if (!recurs || findEither(EQUALS, QUOTE, from, to) < to) return NOT_KEPT;
  store<u32>(entry, length, LENGTH);
  for (let at: usize = 0; at < whole; at += 16) v128.store(entry + at, v128.load(from + at), TEXT);
  v128.store(entry + whole, last, TEXT);
  return -2 - place;
}
