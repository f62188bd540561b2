const LINE_FEED: u8 = 0x0a;
const CARRIAGE_RETURN: u8 = 0x0d;
const SPACE: u8 = 0x20;
const MINUS: u8 = 0x2d;
const ZERO: u32 = 0x30;
const IRREGULAR: i32 = -1;
/** Past 15 digits a number can be off in its last bits, which is far below what a 32-bit column keeps. */
const MAX_NUMBER_BYTES: usize = 22;
/** A distinct text's start, end and first row. */
const TEXT_BYTES: usize = 12;

function matching(bytes: v128, byte: u32): u32 {
  return i8x16.bitmask(i8x16.eq(bytes, i8x16.splat(i8(byte))));
}

function afterPadding(start: usize, end: usize): usize {
  while (start < end && load<u8>(start) === SPACE) start++;
  return start;
}

function beforePadding(start: usize, end: usize): usize {
  while (end > start && (load<u8>(end - 1) === SPACE || load<u8>(end - 1) === CARRIAGE_RETURN)) end--;
  return end;
}

function isQuoted(start: usize, end: usize, quote: i32): bool {
  return i32(load<u8>(start)) === quote && end - start >= 2 && i32(load<u8>(end - 1)) === quote;
}

function countQuoted(ends: usize, last: usize, quote: i32): u32 {
  let count: u32 = 0;
  for (let cell = ends; cell < last; cell += 4) {
    const end = inline.always(beforePadding(load<usize>(cell) + 1, load<usize>(cell, 4)));
    count += u32(inline.always(isQuoted(inline.always(afterPadding(load<usize>(cell) + 1, end)), end, quote)));
  }
  return count;
}

export function findCells(
  text: usize,
  length: usize,
  delimiter: u8,
  newline: u8,
  quote: i32,
  width: usize,
  ends: usize,
): i32 {
  let last = ends;
  let lines: u32 = 0;
  let quotes: u32 = 0;
  let doubled: u32 = 0;
  store<usize>(ends, text - 1);
  for (let at = text, end = text + length; at < end; at += 16) {
    const bytes = v128.load(at);
    const within: u32 = end - at < 16 ? (1 << u32(end - at)) - 1 : 0xffff;
    const lineEnds = (matching(bytes, newline) | matching(bytes, LINE_FEED)) & within;
    let separators = (matching(bytes, delimiter) & within) | lineEnds;
    // Each quote turns over whether the bytes after it are inside a value.
    let inside = 0 - (quotes & 1);
    for (let bits = quote < 0 ? 0 : matching(bytes, quote) & within; bits; bits &= bits - 1, quotes++) {
      const place = at + ctz(bits);
      inside ^= 0 - (bits & (0 - bits));
      if (quotes > 0 && (quotes & 1) === 0 && i32(load<u8>(place - 1)) === quote) doubled++;
    }
    lines += popcnt(lineEnds);
    for (separators &= ~inside; separators; separators &= separators - 1) {
      last += 4;
      store<usize>(last, at + ctz(separators));
    }
  }
  if (u64(last - ends) !== (u64(lines) * width) << 2) return IRREGULAR;
  for (let cell = last; cell > ends; cell -= width << 2) if (load<u8>(load<usize>(cell)) !== newline) return IRREGULAR;
  return quotes === 0 || quotes === 2 * (countQuoted(ends, last, quote) + doubled) ? lines : IRREGULAR;
}

/** NaN for anything but a plain decimal. */
function plainNumber(start: usize, end: usize, mark: u32): f64 {
  const negative = load<u8>(start) === MINUS;
  const first = start + usize(negative);
  if (end - start > MAX_NUMBER_BYTES || first >= end) return NaN;
  let digits: f64 = 0;
  // It is 0 until the decimal mark.
  let scale: f64 = 0;
  for (let at = first; at < end; at++) {
    const digit = load<u8>(at) - ZERO;
    if (digit < 10) {
      digits = digits * 10 + f64(i32(digit));
      scale *= 10;
    } else if (load<u8>(at) !== mark || scale > 0 || end - first === 1) return NaN;
    else scale = 1;
  }
  if (scale > 0) digits /= scale;
  return negative ? -digits : digits;
}

/** Up to eight bytes, filled out with zeros. */
function wordAt(at: usize, end: usize): u64 {
  return end - at >= 8 ? load<u64>(at) : load<u64>(at) & ((u64(1) << (u64(end - at) << 3)) - 1);
}

function hashOf(start: usize, end: usize): usize {
  let hash = u64(end - start);
  for (let at = start; at < end; at += 8) {
    hash = (hash ^ inline.always(wordAt(at, end))) * 0x1e3779b97f4a7c15;
    hash ^= hash >> 32;
  }
  return usize((hash * 0x1e3779b97f4a7c15) >> 32);
}

function isSameText(text: usize, start: usize, end: usize): bool {
  let other = load<usize>(text);
  const otherEnd = load<usize>(text, 4);
  if (otherEnd - other !== end - start) return false;
  for (let at = start; at < end; at += 8, other += 8) {
    if (inline.always(wordAt(at, end)) !== inline.always(wordAt(other, otherEnd))) return false;
  }
  return true;
}

export function readColumn(
  ends: usize,
  width: usize,
  rows: usize,
  quote: i32,
  mark: u32,
  numbers: usize,
  places: usize,
  texts: usize,
  slots: usize,
): usize {
  const slotMask = (usize(4) << (33 - clz(rows))) - 4;
  let count: usize = 0;
  for (let row: usize = 0, cell = ends; row < rows; row++, cell += width << 2) {
    let end = inline.always(beforePadding(load<usize>(cell) + 1, load<usize>(cell, 4)));
    let start = inline.always(afterPadding(load<usize>(cell) + 1, end));
    if (inline.always(isQuoted(start, end, quote))) {
      start++;
      end--;
    }
    const value = mark ? inline.always(plainNumber(start, end, mark)) : NaN;
    store<f64>(numbers + (row << 3), value);
    store<i32>(places + (row << 2), -1);
    if (!F64.isNaN(value)) continue;
    if (count === 0) memory.fill(slots, 255, slotMask + 4);
    let slot = (inline.always(hashOf(start, end)) << 2) & slotMask;
    let place = load<i32>(slots + slot);
    while (place >= 0 && !inline.always(isSameText(texts + usize(place) * TEXT_BYTES, start, end))) {
      slot = (slot + 4) & slotMask;
      place = load<i32>(slots + slot);
    }
    if (place < 0) {
      place = i32(count++);
      store<i32>(slots + slot, place);
      store<usize>(texts + usize(place) * TEXT_BYTES, start);
      store<usize>(texts + usize(place) * TEXT_BYTES, end, 4);
      store<usize>(texts + usize(place) * TEXT_BYTES, row, 8);
    }
    store<i32>(places + (row << 2), place);
  }
  return count;
}
