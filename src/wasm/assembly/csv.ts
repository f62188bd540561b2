// Splits delimited text into cells. src/table/csv/scan.ts describes the memory and the result.

export let text: usize = 0;
export let kinds: usize = 0;
export let cells: usize = 0;
export let words: usize = 0;
export let uses: usize = 0;
export let slots: usize = 0;
export let wordColumns: usize = 0;
export let firstWords: usize = 0;
export let wordBytes: usize = 0;
export let bounds: usize = 0;
export let firstRows: usize = 0;
export let wordValues: usize = 0;
export let packed: usize = 0;
export let mayHaveBlanks: bool = false;

let wordCount: usize = 0;
let usesEnd: usize = 0;
let slotMask: usize = 0;

const SKIPPED: u8 = 0;
const NUMBER: u8 = 1;
const IRREGULAR: i32 = -1;
const SPACE: u32 = 0x20;
const CARRIAGE_RETURN: u32 = 0x0d;
const PLUS: u32 = 0x2b;
const MINUS: u32 = 0x2d;
const LETTER_E: u32 = 0x65;
const LOWER_CASE: u32 = 0x20;
const ZERO: u32 = 0x30;
/** Past 15 digits the result can be off in its last bits, which is far below what a 32-bit column keeps. */
const MAX_DIGITS: usize = 22;
/** Doubles hold whole numbers and powers of ten exactly up to these. */
const EXACT_DIGITS: f64 = 9007199254740992;
const EXACT_POWER: f64 = 1e22;
const FIRST_SLOTS: usize = 1024;
/** A word is its start, and then these. */
const END: usize = 4;
const COLUMN: usize = 8;
const FIRST_ROW: usize = 12;
const PLACE: usize = 16;
const WORD_BYTES: usize = 20;

/** The first place from `at` that holds either byte. There must be one. */
function findEither(at: usize, one: v128, other: v128): usize {
  let found = 0;
  do {
    const bytes = v128.load(at);
    found = i8x16.bitmask(v128.or(i8x16.eq(bytes, one), i8x16.eq(bytes, other)));
    at += 16;
  } while (!found);
  return at - 16 + ctz(found);
}

function digitAt(at: usize): u32 {
  return load<u8>(at) - ZERO;
}

/** `digits / scale` times ten to the power that is written from `at`, if one rounding can give that. Otherwise NaN. */
function withExponent(digits: f64, scale: f64, at: usize, end: usize): f64 {
  if ((load<u8>(at++) | LOWER_CASE) !== LETTER_E || digits >= EXACT_DIGITS) return NaN;
  const negative = load<u8>(at) === MINUS;
  if (negative || load<u8>(at) === PLUS) at++;
  if (at >= end || end - at > 2 || digitAt(at) > 9 || digitAt(end - 1) > 9) return NaN;
  let power: f64 = 1;
  for (let left = digitAt(end - 1) + (end - at > 1 ? 10 * digitAt(at) : 0); left > 0; left--) power *= 10;
  if ((negative ? power * scale : power) > EXACT_POWER) return NaN;
  return negative ? digits / (power * scale) : power < scale ? digits / (scale / power) : digits * (power / scale);
}

/** Plain decimals, which are nearly all cells. NaN for anything else. */
function plainNumber(start: usize, end: usize, mark: u32): f64 {
  if (end - start > MAX_DIGITS) return NaN;
  const negative = load<u8>(start) === MINUS;
  let at = start + usize(negative);
  let first = at;
  let digits: f64 = 0;
  let scale: f64 = 1;
  for (; at < end && digitAt(at) < 10; at++) digits = digits * 10 + f64(i32(digitAt(at)));
  if (at < end && load<u8>(at) === mark) {
    for (at++, first++; at < end && digitAt(at) < 10; at++, scale *= 10) digits = digits * 10 + f64(i32(digitAt(at)));
    // `1,e5` is a word.
    if (scale === 1 && at < end) return NaN;
  }
  if (at === first) return NaN;
  const value = at < end ? withExponent(digits, scale, at, end) : digits / scale;
  return negative ? -value : value;
}

/** Up to eight bytes from `at`, without those from `end` on. */
function eightBytes(at: usize, end: usize): u64 {
  return load<u64>(at) & (u64.MAX_VALUE >> (64 - 8 * u64(min<usize>(8, end - at))));
}

function hashOf(start: usize, end: usize, column: usize): usize {
  let hash = u64(column + 1) * 0x9e3779b97f4a7c15;
  for (let at = start; at < end; at += 8) hash = (rotl<u64>(hash, 29) ^ eightBytes(at, end)) * 0x9e3779b97f4a7c15;
  return usize(((hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15) >> 32);
}

/** The slot that holds such a word's address, or the empty one where it belongs. */
function slotOf(start: usize, end: usize, column: usize): usize {
  let index = hashOf(start, end, column);
  while (true) {
    const slot = slots + ((index++ & slotMask) << 2);
    const word = load<usize>(slot);
    if (!word) return slot;
    const other = load<usize>(word);
    if (load<usize>(word, COLUMN) !== column || load<usize>(word, END) - other !== end - start) continue;
    let at = start;
    while (at < end && eightBytes(at, end) === eightBytes(other + (at - start), other + (end - start))) at += 8;
    if (at >= end) return slot;
  }
}

function resizeSlots(count: usize): void {
  slotMask = count - 1;
  memory.fill(slots, 0, count << 2);
  for (let word = words; word < words + wordCount * WORD_BYTES; word += WORD_BYTES) {
    store<usize>(slotOf(load<usize>(word), load<usize>(word, END), load<usize>(word, COLUMN)), word);
  }
}

/** `column` is doubled, and 1 more where the word has doubled quotes. */
function useWord(start: usize, end: usize, column: usize, row: usize, cell: usize): void {
  const slot = slotOf(start, end, column);
  let word = load<usize>(slot);
  if (!word) {
    word = words + wordCount++ * WORD_BYTES;
    store<usize>(slot, word);
    store<usize>(word, start);
    store<usize>(word, end, END);
    store<usize>(word, column, COLUMN);
    store<usize>(word, row, FIRST_ROW);
    if (wordCount << 1 > slotMask) resizeSlots((slotMask + 1) << 1);
  }
  store<usize>(usesEnd, cell);
  store<usize>(usesEnd, word, 4);
  usesEnd += 8;
}

function isPadding(byte: u32, newline: u32): bool {
  return byte === SPACE || (byte === CARRIAGE_RETURN && byte !== newline);
}

/** Returns where the next row starts, or 0. Exported so that the engine can optimise it in the middle of a long call. */
export function scanRow(at: usize, textEnd: usize, row: usize, width: usize, syntax: u32): usize {
  const delimiter = syntax & 255;
  const quote = (syntax >> 8) & 255;
  const newline = (syntax >> 16) & 255;
  const delimiters = i8x16.splat(i8(delimiter));
  const newlines = i8x16.splat(i8(newline));
  const rowKinds = kinds;
  let cell = cells + ((row * width) << 3);
  let filled = false;
  for (let column: usize = 0; column < width; column++, cell += 8, at++) {
    while (load<u8>(at) === SPACE) at++;
    let start = at;
    let end = at;
    let doubled: usize = 0;
    if (load<u8>(at) === quote) {
      const quotes = i8x16.splat(i8(quote));
      end = inline.always(findEither(++start, quotes, quotes));
      for (; load<u8>(end, 1) === quote && end < textEnd; doubled = 1)
        end = inline.always(findEither(end + 2, quotes, quotes));
      if (end >= textEnd) return 0;
      for (at = end + 1; isPadding(load<u8>(at), newline); ) at++;
    } else {
      at = inline.always(findEither(at, delimiters, newlines));
      for (end = at; load<u8>(end - 1) <= SPACE && end > start && isPadding(load<u8>(end - 1), newline); ) end--;
    }
    // Spreadsheets can leave empty cells after the last column.
    if (column + 1 === width) while (load<u8>(at) === delimiter || isPadding(load<u8>(at), newline)) at++;
    if (load<u8>(at) !== (column + 1 < width ? delimiter : newline)) return 0;
    const lead = u32(load<u8>(start));
    filled = bool(i32(filled) | (i32(end > start) & i32(lead - 0x21 < 0x5e)));
    const kind = load<u8>(rowKinds + column);
    if (kind === NUMBER) {
      const value =
        end - start === 1 && lead - ZERO < 10
          ? f64(i32(lead - ZERO))
          : inline.always(plainNumber(start, end, syntax >> 24));
      store<f64>(cell, value);
      if (!Number.isNaN(value)) continue;
    }
    if (kind !== SKIPPED) useWord(start, end, (column << 1) | doubled, row, cell);
  }
  if (!filled) mayHaveBlanks = true;
  return at;
}

export function scan(length: usize, width: usize, syntax: u32): i32 {
  const textEnd = text + length;
  // So that the search for a closing quote ends.
  v128.store(textEnd, i8x16.splat(i8(syntax >> 8)));
  wordCount = 0;
  usesEnd = uses;
  mayHaveBlanks = false;
  resizeSlots(FIRST_SLOTS);
  let rows = 0;
  const newline = (syntax >> 16) & 255;
  for (let at = text; at < textEnd; ) {
    while (isPadding(load<u8>(at), newline)) at++;
    at = load<u8>(at) === newline ? at + 1 : scanRow(at, textEnd, rows++, width, syntax);
    if (!at) return IRREGULAR;
  }
  return rows;
}

/** Returns where the copy ends. */
function copyWord(word: usize, to: usize, quote: u32): usize {
  const end = load<usize>(word, END);
  let from = load<usize>(word);
  if (load<usize>(word, COLUMN) & 1) {
    for (; from < end; from += load<u8>(from) === quote ? 2 : 1) store<u8>(to++, load<u8>(from));
    return to;
  }
  for (let at: usize = 0; from + at < end; at += 16) v128.store(to + at, v128.load(from + at));
  return to + (end - from);
}

function addTo(at: usize, amount: usize): usize {
  const before = load<usize>(at);
  store<usize>(at, before + amount);
  return before;
}

/** Copies the words column by column, without their doubled quotes. Each column has one more place than words. */
export function packWords(width: usize, quote: u32): usize {
  let listed: usize = 0;
  const wordsEnd = words + wordCount * WORD_BYTES;
  for (let at: usize = 0; at < width << 2; at += 4) {
    store<usize>(firstWords + at, 0);
    store<usize>(wordBytes + at, 0);
  }
  for (let word = words; word < wordsEnd; word += WORD_BYTES) {
    const column = (load<usize>(word, COLUMN) >> 1) << 2;
    store<usize>(word, addTo(firstWords + column, 1), PLACE);
    addTo(wordBytes + column, load<usize>(word, END) - load<usize>(word));
  }
  // The counts become starts. A copy may run 16 bytes over.
  for (let at: usize = 0, place: usize = 0, to = packed; at <= width << 2; at += 4) {
    const count = load<usize>(firstWords + at);
    const bytes = load<usize>(wordBytes + at);
    store<usize>(firstWords + at, place);
    store<usize>(wordBytes + at, to);
    store<usize>(bounds + (place << 2), 0);
    if (count && at < width << 2) store<usize>(wordColumns + (listed++ << 2), at >> 2);
    place += count + 1;
    to += bytes + 16;
  }
  for (let word = words; word < wordsEnd; word += WORD_BYTES) {
    const column = (load<usize>(word, COLUMN) >> 1) << 2;
    const inColumn = load<usize>(word, PLACE);
    const place = load<usize>(firstWords + column) + inColumn;
    const start = load<usize>(wordBytes + column);
    store<usize>(bounds + (place << 2), copyWord(word, start + load<usize>(bounds + (place << 2)), quote) - start, 4);
    store<usize>(firstRows + (place << 2), load<usize>(word, FIRST_ROW));
    store<f64>(wordValues + (place << 3), f64(inColumn));
    store<usize>(word, place, PLACE);
  }
  return listed;
}

export function placeWords(): void {
  for (let use = uses; use < usesEnd; use += 8) {
    store<f64>(load<usize>(use), load<f64>(wordValues + (load<usize>(load<usize>(use, 4), PLACE) << 3)));
  }
}
