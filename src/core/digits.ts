/** Number-to-text conversion straight into bytes. Each function returns the offset after what it wrote. */

const GROUP = 10_000;
const ZERO = 0x30;
const POINT = 0x2e;
const MINUS = 0x2d;
const FAST_LIMIT = 2e9;
const SMALLEST_FAST = 1e-4;

/** Room that one number may need, including up to three bytes that are overwritten past its end. */
export const MAX_NUMBER_BYTES = 32;

/** Each number below 10,000 as four digits in a little-endian word. */
const FOUR_DIGITS = new Int32Array(GROUP);
for (let value = 0; value < GROUP; value++) {
  FOUR_DIGITS[value] = (FOUR_DIGITS[(value / 10) | 0] >> 8 || 0x303030) | ((ZERO + (value % 10)) << 24);
}

/** The last `count` digits, at most four, of a number below 10,000, with leading zeros. */
export function putPadded(out: DataView, at: number, value: number, count: number): number {
  out.setInt32(at, FOUR_DIGITS[value] >> (32 - 8 * count), true);
  return at + count;
}

function putGroup(out: DataView, at: number, value: number): number {
  // Counts digits by sign bits, since a branch here is mispredicted about half the time.
  return putPadded(out, at, value, 1 + ((9 - value) >>> 31) + ((99 - value) >>> 31) + ((999 - value) >>> 31));
}

/** A whole number from 0 to 2^31 - 1. */
export function putWhole(out: DataView, at: number, value: number): number {
  if (value < GROUP) return putGroup(out, at, value);
  const high = (value / GROUP) | 0;
  return putPadded(out, putWhole(out, at, high), value - high * GROUP, 4);
}

export function putAscii(out: DataView, at: number, text: string): number {
  for (let index = 0; index < text.length; index++) out.setUint8(at + index, text.charCodeAt(index));
  return at + text.length;
}

/** The finite number at `values[index]`, rounded to nine or more significant digits; a whole number stays exact. */
export function putDecimal(out: DataView, start: number, values: Float64Array, index: number): number {
  const size = Math.abs(values[index]);
  if (size >= FAST_LIMIT || size < SMALLEST_FAST) return putAscii(out, start, `${values[index]}`);
  let at = start;
  if (values[index] < 0) out.setUint8(at++, MINUS);
  let groups = size >= GROUP ? 1 : size >= 1 ? 2 : 3;
  let rest = size + (groups === 1 ? 5e-5 : groups === 2 ? 5e-9 : 5e-13);
  let digits = rest | 0;
  at = putWhole(out, at, digits);
  out.setUint8(at++, POINT);
  for (; groups > 0; groups--) {
    rest = (rest - digits) * GROUP;
    digits = rest | 0;
    at = putPadded(out, at, digits, 4);
  }
  while (out.getUint8(at - 1) === ZERO) at--;
  return out.getUint8(at - 1) === POINT ? at - 1 : at;
}
