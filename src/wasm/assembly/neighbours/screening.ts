// Products of rounded rows, which rule out nearly all kept rows.

import { storeHalf } from "../points/distance";
import { plusProduct } from "../shared/simd";
import { addCandidate } from "./ranking";
import { LINE, PAIRS, roundedQuery, STEPS, tileBytes } from "./rounding";
import { barOf, spare } from "./state";

function plusPairs(sum: v128, pair: v128, line: v128): v128 {
  return i32x4.add(sum, i32x4.dot_i16x8_s(pair, line));
}

/** The bounds of four kept rows, less the query's ceiling. */
function bound(products: v128, step: v128, lanes: usize): v128 {
  return plusProduct(v128.load(lanes), f32x4.mul(f32x4.convert_i32x4_s(products), step), v128.load(lanes, STEPS));
}

/** Makes candidates of those of a tile's rows that their products with a query do not rule out. */
function screen(query: usize, header: usize, tile: usize, a: v128, b: v128, c: v128, d: v128): void {
  const step = v128.load32_splat(header, 8);
  const least = f32x4.splat(barOf(query) - load<f32>(header, 4));
  a = bound(a, step, tile);
  b = bound(b, step, tile + 16);
  c = bound(c, step, tile + 32);
  d = bound(d, step, tile + 48);
  const low = i16x8.narrow_i32x4_s(f32x4.ge(a, least), f32x4.ge(b, least));
  const high = i16x8.narrow_i32x4_s(f32x4.ge(c, least), f32x4.ge(d, least));
  let reaching = i8x16.bitmask(i8x16.narrow_i16x8_s(low, high));
  if (!reaching) return;
  storeHalf(spare, a, b, c, d);
  for (; reaching; reaching &= reaching - 1) {
    const lane = usize(ctz(reaching)) << 2;
    addCandidate(query, header, tile + lane, load<f32>(spare + lane));
  }
}

/** This and the next are exported so that they stay functions, which the engine can optimise during a long call. */
export function compareOne(query: usize, panel: usize, panelEnd: usize): void {
  const header = roundedQuery(query);
  for (let tile = panel, size = tileBytes(); tile < panelEnd; tile += size) {
    let sum0 = i32x4.splat(0);
    let sum1 = sum0;
    let sum2 = sum0;
    let sum3 = sum0;
    for (let entry = header + 16, end = load<usize>(header); entry < end; entry += 8) {
      const line = tile + load<usize>(entry);
      const pair = v128.load32_splat(entry, 4);
      sum0 = plusPairs(sum0, pair, v128.load(line));
      sum1 = plusPairs(sum1, pair, v128.load(line, 16));
      sum2 = plusPairs(sum2, pair, v128.load(line, 32));
      sum3 = plusPairs(sum3, pair, v128.load(line, 48));
    }
    inline.always(screen(query, header, tile, sum0, sum1, sum2, sum3));
  }
}

/** Whole queries can share each line that is loaded. */
export function compareTwo(upperQuery: usize, lowerQuery: usize, panel: usize, panelEnd: usize): void {
  const upper = roundedQuery(upperQuery);
  const lower = roundedQuery(lowerQuery);
  for (let line = panel; line < panelEnd; ) {
    const tile = line;
    let upper0 = i32x4.splat(0);
    let upper1 = upper0;
    let upper2 = upper0;
    let upper3 = upper0;
    let lower0 = upper0;
    let lower1 = upper0;
    let lower2 = upper0;
    let lower3 = upper0;
    let entry = upper + 16;
    line += PAIRS;
    const end = load<usize>(upper);
    do {
      const upperPair = v128.load32_splat(entry, 4);
      const lowerPair = v128.load32_splat(entry + (lower - upper), 4);
      const line0 = v128.load(line);
      upper0 = plusPairs(upper0, upperPair, line0);
      lower0 = plusPairs(lower0, lowerPair, line0);
      const line1 = v128.load(line, 16);
      upper1 = plusPairs(upper1, upperPair, line1);
      lower1 = plusPairs(lower1, lowerPair, line1);
      const line2 = v128.load(line, 32);
      upper2 = plusPairs(upper2, upperPair, line2);
      lower2 = plusPairs(lower2, lowerPair, line2);
      const line3 = v128.load(line, 48);
      upper3 = plusPairs(upper3, upperPair, line3);
      lower3 = plusPairs(lower3, lowerPair, line3);
      entry += 8;
      line += LINE;
    } while (entry < end);
    inline.always(screen(upperQuery, upper, tile, upper0, upper1, upper2, upper3));
    inline.always(screen(lowerQuery, lower, tile, lower0, lower1, lower2, lower3));
  }
}
