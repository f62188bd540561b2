// Products of rounded rows, which rule out nearly all kept rows.

import { storeHalf } from "../points/distance";
import { plusProduct } from "../shared/simd";
import { addCandidate } from "./ranking";
import {
  COLUMN_PAIRS,
  LINE_BYTES,
  QUERY_NORM_BOUND,
  QUERY_PAIRS,
  QUERY_STEP_SIZE,
  roundedQuery,
  STEP_SIZES,
  tileBytes,
} from "./rounding";
import { cutoffOf, workspace } from "./state";

function plusPairProducts(sum: v128, pair: v128, line: v128): v128 {
  return i32x4.add(sum, i32x4.dot_i16x8_s(pair, line));
}

/** Upper bounds on a query's nearness to four kept rows, less the bound on its own norm. */
function nearnessBounds(products: v128, step: v128, lanes: usize): v128 {
  return plusProduct(v128.load(lanes), f32x4.mul(f32x4.convert_i32x4_s(products), step), v128.load(lanes, STEP_SIZES));
}

/** Makes candidates of those of a tile's rows that their products with a query do not rule out. */
function screen(query: usize, header: usize, tile: usize, a: v128, b: v128, c: v128, d: v128): void {
  const step = v128.load32_splat(header, QUERY_STEP_SIZE);
  const cutoff = f32x4.splat(cutoffOf(query) - load<f32>(header, QUERY_NORM_BOUND));
  a = nearnessBounds(a, step, tile);
  b = nearnessBounds(b, step, tile + 16);
  c = nearnessBounds(c, step, tile + 32);
  d = nearnessBounds(d, step, tile + 48);
  const low = i16x8.narrow_i32x4_s(f32x4.ge(a, cutoff), f32x4.ge(b, cutoff));
  const high = i16x8.narrow_i32x4_s(f32x4.ge(c, cutoff), f32x4.ge(d, cutoff));
  let passingRows = i8x16.bitmask(i8x16.narrow_i16x8_s(low, high));
  if (!passingRows) return;
  storeHalf(workspace, a, b, c, d);
  for (; passingRows; passingRows &= passingRows - 1) {
    const lane = usize(ctz(passingRows)) << 2;
    addCandidate(query, header, tile + lane, load<f32>(workspace + lane));
  }
}

/** This and the next are exported so that they stay functions, which the engine can optimise during a long call. */
export function screenQuery(query: usize, panel: usize, panelEnd: usize): void {
  const header = roundedQuery(query);
  for (let tile = panel, size = tileBytes(); tile < panelEnd; tile += size) {
    let sum0 = i32x4.splat(0);
    let sum1 = sum0;
    let sum2 = sum0;
    let sum3 = sum0;
    for (let entry = header + QUERY_PAIRS, end = load<usize>(header); entry < end; entry += 8) {
      const line = tile + load<usize>(entry);
      const pair = v128.load32_splat(entry, 4);
      sum0 = plusPairProducts(sum0, pair, v128.load(line));
      sum1 = plusPairProducts(sum1, pair, v128.load(line, 16));
      sum2 = plusPairProducts(sum2, pair, v128.load(line, 32));
      sum3 = plusPairProducts(sum3, pair, v128.load(line, 48));
    }
    inline.always(screen(query, header, tile, sum0, sum1, sum2, sum3));
  }
}

/** Dense queries, which list every pair of columns, can share each line that is loaded. */
export function screenTwoQueries(firstQuery: usize, secondQuery: usize, panel: usize, panelEnd: usize): void {
  const firstHeader = roundedQuery(firstQuery);
  const secondHeader = roundedQuery(secondQuery);
  for (let line = panel; line < panelEnd; ) {
    const tile = line;
    let first0 = i32x4.splat(0);
    let first1 = first0;
    let first2 = first0;
    let first3 = first0;
    let second0 = first0;
    let second1 = first0;
    let second2 = first0;
    let second3 = first0;
    let entry = firstHeader + QUERY_PAIRS;
    line += COLUMN_PAIRS;
    const end = load<usize>(firstHeader);
    do {
      const firstPair = v128.load32_splat(entry, 4);
      const secondPair = v128.load32_splat(entry + (secondHeader - firstHeader), 4);
      const line0 = v128.load(line);
      first0 = plusPairProducts(first0, firstPair, line0);
      second0 = plusPairProducts(second0, secondPair, line0);
      const line1 = v128.load(line, 16);
      first1 = plusPairProducts(first1, firstPair, line1);
      second1 = plusPairProducts(second1, secondPair, line1);
      const line2 = v128.load(line, 32);
      first2 = plusPairProducts(first2, firstPair, line2);
      second2 = plusPairProducts(second2, secondPair, line2);
      const line3 = v128.load(line, 48);
      first3 = plusPairProducts(first3, firstPair, line3);
      second3 = plusPairProducts(second3, secondPair, line3);
      entry += 8;
      line += LINE_BYTES;
    } while (entry < end);
    inline.always(screen(firstQuery, firstHeader, tile, first0, first1, first2, first3));
    inline.always(screen(secondQuery, secondHeader, tile, second0, second1, second2, second3));
  }
}
