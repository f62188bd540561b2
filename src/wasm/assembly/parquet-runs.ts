// Parquet's mix of repeated and bit-packed runs, in which it stores levels and places in a dictionary.

const RUN_TOO_LONG: i32 = -1;
const ENDS_EARLY: i32 = -2;
const OUT_OF_RANGE: i32 = -3;
/** Writers fill out a page's last run, DuckDB to 256 values. */
const MAX_PADDING: u64 = 4096;
const MAX_HEADER_BITS: u64 = 35;

/** Returns how many of the values are `highest`. */
function unpack(from: usize, width: u32, count: u32, highest: u32, out: usize): i32 {
  const mask = (u64(1) << width) - 1;
  let top: u32 = 0;
  let matches = 0;
  for (let bit: u64 = 0, end = out + (count << 2); out < end; out += 4, bit += width) {
    const value = u32((load<u64>(from + usize(bit >> 3)) >> (bit & 7)) & mask);
    store<u32>(out, value);
    top = max(top, value);
    matches += i32(value === highest);
  }
  return top > highest ? OUT_OF_RANGE : matches;
}

function repeat(from: usize, width: u32, count: u32, highest: u32, out: usize): i32 {
  const value = u32(load<u64>(from) & ((u64(1) << ((width + 7) & ~7)) - 1));
  for (let end = out + (count << 2); out < end; out += 16) v128.store(out, i32x4.splat(value));
  if (value > highest) return OUT_OF_RANGE;
  return value === highest ? count : 0;
}

export function decodeRuns(at: usize, length: usize, width: u32, count: u32, highest: u32, out: usize): i32 {
  const end = at + length;
  let matches = 0;
  for (let left = count; left > 0; ) {
    let header: u64 = 0;
    for (let shift: u64 = 0, more = true; more; shift += 7, at++) {
      if (at >= end) return ENDS_EARLY;
      if (shift === MAX_HEADER_BITS) return RUN_TOO_LONG;
      header |= u64(load<u8>(at) & 0x7f) << shift;
      more = load<u8>(at) >= 0x80;
    }
    const packed = (header & 1) === 1;
    const size = packed ? (header >> 1) << 3 : header >> 1;
    if (size > left + MAX_PADDING) return RUN_TOO_LONG;
    const taken = min(u32(size), left);
    const bytes = usize(((packed ? u64(taken) * width : u64(width)) + 7) >> 3);
    if (bytes > end - at) return ENDS_EARLY;
    const found = packed ? unpack(at, width, taken, highest, out) : repeat(at, width, taken, highest, out);
    if (found < 0) return found;
    matches += found;
    left -= taken;
    out += taken << 2;
    at += bytes;
  }
  return matches;
}
