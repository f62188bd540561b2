// Matrix products on row-major 32-bit floats; src/wasm/matrix.ts documents the arguments.
// A tile has eight running sums, which with its operands fills the vector registers of x86-64.
// A tile that overhangs the matrix repeats the last row, so edges need no code of their own.

import { plusProduct } from "./simd";

const ADD = 1;
const RECTIFY = 2;

function startingValue(at: usize, biases: usize, row: usize, flags: i32): v128 {
  if (flags & ADD) return v128.load(at);
  return biases ? v128.load32_splat(biases + (row << 2)) : f32x4.splat(0);
}

export function multiply(
  out: usize,
  a: usize,
  b: usize,
  rows: usize,
  columns: usize,
  depth: usize,
  transposeA: bool,
  biases: usize,
  flags: i32,
): void {
  const line = columns << 2;
  const aRowStep: usize = transposeA ? 4 : depth << 2;
  const aDepthStep: usize = transposeA ? rows << 2 : 4;
  const floor = f32x4.splat(flags & RECTIFY ? 0 : f32.NEGATIVE_INFINITY);
  for (let upper: usize = 0; upper < rows; upper += 2) {
    const lower = min(upper + 1, rows - 1);
    const lowerGap = (lower - upper) * aRowStep;
    for (let column: usize = 0; column < line; column += 64) {
      const upperOut = out + upper * line + column;
      const lowerOut = out + lower * line + column;
      let upper0 = inline.always(startingValue(upperOut, biases, upper, flags));
      let upper1 = inline.always(startingValue(upperOut + 16, biases, upper, flags));
      let upper2 = inline.always(startingValue(upperOut + 32, biases, upper, flags));
      let upper3 = inline.always(startingValue(upperOut + 48, biases, upper, flags));
      let lower0 = inline.always(startingValue(lowerOut, biases, lower, flags));
      let lower1 = inline.always(startingValue(lowerOut + 16, biases, lower, flags));
      let lower2 = inline.always(startingValue(lowerOut + 32, biases, lower, flags));
      let lower3 = inline.always(startingValue(lowerOut + 48, biases, lower, flags));
      let left = a + upper * aRowStep;
      let right = b + column;
      const end = right + depth * line;
      do {
        const upperA = v128.load32_splat(left);
        const lowerA = v128.load32_splat(left + lowerGap);
        const b0 = v128.load(right);
        upper0 = plusProduct(upper0, upperA, b0);
        lower0 = plusProduct(lower0, lowerA, b0);
        const b1 = v128.load(right, 16);
        upper1 = plusProduct(upper1, upperA, b1);
        lower1 = plusProduct(lower1, lowerA, b1);
        const b2 = v128.load(right, 32);
        upper2 = plusProduct(upper2, upperA, b2);
        lower2 = plusProduct(lower2, lowerA, b2);
        const b3 = v128.load(right, 48);
        upper3 = plusProduct(upper3, upperA, b3);
        lower3 = plusProduct(lower3, lowerA, b3);
        left += aDepthStep;
        right += line;
      } while (right !== end);
      v128.store(upperOut, f32x4.pmax(upper0, floor));
      v128.store(upperOut, f32x4.pmax(upper1, floor), 16);
      v128.store(upperOut, f32x4.pmax(upper2, floor), 32);
      v128.store(upperOut, f32x4.pmax(upper3, floor), 48);
      v128.store(lowerOut, f32x4.pmax(lower0, floor));
      v128.store(lowerOut, f32x4.pmax(lower1, floor), 16);
      v128.store(lowerOut, f32x4.pmax(lower2, floor), 32);
      v128.store(lowerOut, f32x4.pmax(lower3, floor), 48);
    }
  }
}

function pairSums(a: v128, b: v128): v128 {
  return f32x4.add(v128.shuffle<f32>(a, b, 0, 2, 4, 6), v128.shuffle<f32>(a, b, 1, 3, 5, 7));
}

function storeFewerThanFour(at: usize, values: v128, count: usize, flags: i32): void {
  for (let rest = values; count > 0; count--, at += 4) {
    store<f32>(at, f32x4.extract_lane(rest, 0) + (flags & ADD ? load<f32>(at) : 0));
    rest = v128.shuffle<f32>(rest, rest, 1, 2, 3, 0);
  }
}

function storeTotals(at: usize, a: v128, b: v128, c: v128, d: v128, count: usize, flags: i32): void {
  const totals = inline.always(pairSums(pairSums(a, b), pairSums(c, d)));
  if (count < 4) storeFewerThanFour(at, totals, count, flags);
  else v128.store(at, flags & ADD ? f32x4.add(totals, v128.load(at)) : totals);
}

export function dotRows(out: usize, a: usize, b: usize, aRows: usize, bRows: usize, depth: usize, flags: i32): void {
  const line = depth << 2;
  const lastB = b + (bRows - 1) * line;
  for (let upper: usize = 0; upper < aRows; upper += 2) {
    const upperRow = a + upper * line;
    const lowerRow = a + min(upper + 1, aRows - 1) * line;
    for (let column: usize = 0; column < bRows; column += 4) {
      const row0 = b + column * line;
      const row1 = min(row0 + line, lastB);
      const row2 = min(row1 + line, lastB);
      const row3 = min(row2 + line, lastB);
      let upper0 = f32x4.splat(0);
      let upper1 = upper0;
      let upper2 = upper0;
      let upper3 = upper0;
      let lower0 = upper0;
      let lower1 = upper0;
      let lower2 = upper0;
      let lower3 = upper0;
      let at: usize = 0;
      do {
        const upperA = v128.load(upperRow + at);
        const lowerA = v128.load(lowerRow + at);
        const b0 = v128.load(row0 + at);
        upper0 = plusProduct(upper0, upperA, b0);
        lower0 = plusProduct(lower0, lowerA, b0);
        const b1 = v128.load(row1 + at);
        upper1 = plusProduct(upper1, upperA, b1);
        lower1 = plusProduct(lower1, lowerA, b1);
        const b2 = v128.load(row2 + at);
        upper2 = plusProduct(upper2, upperA, b2);
        lower2 = plusProduct(lower2, lowerA, b2);
        const b3 = v128.load(row3 + at);
        upper3 = plusProduct(upper3, upperA, b3);
        lower3 = plusProduct(lower3, lowerA, b3);
        at += 16;
      } while (at !== line);
      const upperOut = out + ((upper * bRows + column) << 2);
      inline.always(storeTotals(upperOut, upper0, upper1, upper2, upper3, bRows - column, flags));
      if (lowerRow === upperRow) continue;
      inline.always(storeTotals(upperOut + (bRows << 2), lower0, lower1, lower2, lower3, bRows - column, flags));
    }
  }
}
