// Snappy, a series of literal bytes and of copies from the output so far.

import { readVarint, varint } from "./varint";

const LITERAL: usize = 0;
const SHORT_COPY: usize = 1;
const COPY: usize = 2;
/** A literal's tag with a higher number says how many bytes of length follow. */
const LONGEST_IN_TAG: usize = 60;

/** May go 16 bytes too far. The source must not overlap the 16 bytes that are being written. */
export function copyBytes(to: usize, from: usize, length: usize): void {
  let at: usize = 0;
  do {
    v128.store(to + at, v128.load(from + at));
    at += 16;
  } while (at < length);
}

/** Repeats the last `distance` bytes, with the distance doubling as the repeats come. */
function repeatBytes(to: usize, distance: usize, length: usize): void {
  const end = to + length;
  const from = to - distance;
  for (; to < end && to - from < 16; to += to - from) v128.store(to, v128.load(from));
  if (to < end) copyBytes(to, from, end - to);
}

export function uncompressSnappy(at: usize, length: usize, start: usize, size: usize): bool {
  const end = at + length;
  const outEnd = start + size;
  let out = start;
  at = readVarint(at, end);
  if (!at || varint !== u64(size)) return false;
  while (at < end) {
    const tag = usize(load<u8>(at++));
    const next = load<usize>(at);
    let count = (tag >> 2) + 1;
    if ((tag & 3) === LITERAL) {
      if (count > LONGEST_IN_TAG) {
        const bytes = count - LONGEST_IN_TAG;
        at += bytes;
        count = (next & (usize.MAX_VALUE >> (32 - 8 * bytes))) + 1;
        if (at > end) return false;
      }
      if (count > end - at || count > outEnd - out) return false;
      inline.always(copyBytes(out, at, count));
      at += count;
    } else {
      const isShort = (tag & 3) === SHORT_COPY;
      const distance = select<usize>(
        ((tag >> 5) << 8) | (next & 255),
        (tag & 3) === COPY ? next & 0xffff : next,
        isShort,
      );
      count = select<usize>(((tag >> 2) & 7) + 4, count, isShort);
      at += 1 << ((tag & 3) - 1);
      if (distance - 1 >= out - start || count > outEnd - out) return false;
      if (distance >= min<usize>(count, 16)) inline.always(copyBytes(out, out - distance, count));
      else repeatBytes(out, distance, count);
    }
    out += count;
  }
  return at === end && out === outEnd;
}
