// Rows in 16 bits: kept rows in tiles, and queries as lists.

import { keptNorms, keptRows, pivots, queryRows, roundedQueries, sortKeys, width, workspace } from "./state";

export const TILE_ROWS: usize = 16;
export const LINE_BYTES: usize = 64;
/** A tile's lines: bounds on its rows' norms, their step sizes and numbers, and one for each pair of columns. */
export const STEP_SIZES: usize = 64;
export const ROW_NUMBERS: usize = 128;
export const COLUMN_PAIRS: usize = 192;
/** A rounded query starts with the address of its end, and then has these at their offsets in bytes. */
export const QUERY_NORM_BOUND: usize = 4;
export const QUERY_STEP_SIZE: usize = 8;
export const QUERY_NORM: usize = 12;
/** Its pairs of columns that are not 0, each after the offset of its line in a tile. */
export const QUERY_PAIRS: usize = 16;
/** A row is this many steps long, so a product of two fits in 32 bits. */
const ROW_STEPS: f32 = 32000;
/** Added to a squared length, to cover squares that underflow. */
const UNDERFLOW_MARGIN: f32 = 1e-30;
/** Queries with more than this share of their pairs are quicker to compare with all pairs, two at a time. */
const DENSE_SHARE: f32 = 0.75;

function pairBytes(): usize {
  return ((width + 1) >> 1) << 2;
}

export function tileBytes(): usize {
  return COLUMN_PAIRS + pairBytes() * TILE_ROWS;
}

/**
 * A row's norm, raised by its share of the most that a nearness can be underrated. Rounding to steps moves a row by at
 * most √width / 2 of them, and each addition in 32 bits may lose a last place.
 */
function normUpperBound(norm: f32): f32 {
  const error: f32 = (f32(1.05) * sqrt(f32(width))) / ROW_STEPS + f32(width + 16) * f32.EPSILON;
  return norm * (1 - error) + UNDERFLOW_MARGIN;
}

function inSteps(row: usize, at: usize, factor: v128): v128 {
  // Adding 1.5 × 2^23 rounds to a whole number and leaves it in the low bits.
  const shifter = f32x4.splat(12582912);
  const steps = f32x4.mul(f32x4.sub(v128.load(row + at), v128.load(pivots + at)), factor);
  return i32x4.sub(f32x4.add(steps, shifter), shifter);
}

/** Writes a row's offsets from the pivots to `workspace` in 16 bits, and returns the size of their step. */
function roundRow(row: usize, norm: f32): f32 {
  const step = sqrt(UNDERFLOW_MARGIN - 2 * norm) / ROW_STEPS;
  const factor = f32x4.splat(1 / step);
  for (let at: usize = 0; at < width << 2; at += 32) {
    v128.store(workspace + (at >> 1), i16x8.narrow_i32x4_s(inSteps(row, at, factor), inSteps(row, at + 16, factor)));
  }
  store<i16>(workspace + (width << 1), 0);
  return step;
}

export function packChunk(first: usize, rows: usize, panel: usize): void {
  for (let place: usize = 0; place < ((rows + TILE_ROWS - 1) & ~(TILE_ROWS - 1)); place++) {
    const lane = panel + (place / TILE_ROWS) * tileBytes() + ((place % TILE_ROWS) << 2);
    // NaN passes no cutoff.
    store<f32>(lane, f32.NaN);
    if (place >= rows) continue;
    const row = load<usize>(sortKeys + ((first + place) << 3));
    const norm = load<f32>(keptNorms + (row << 2));
    store<f32>(lane, normUpperBound(norm));
    store<f32>(lane, roundRow(keptRows + ((row * width) << 2), norm), STEP_SIZES);
    store<usize>(lane, row, ROW_NUMBERS);
    for (let from = workspace, end = workspace + pairBytes(), to = lane; from < end; from += 4, to += LINE_BYTES) {
      store<u32>(to, load<u32>(from), COLUMN_PAIRS);
    }
  }
}

export function roundedQuery(query: usize): usize {
  return roundedQueries + query * (QUERY_PAIRS + (pairBytes() << 1));
}

/** Returns where the pairs end. With `dense`, it keeps those that are 0 too. */
function listPairs(into: usize, dense: bool): usize {
  let next = into;
  for (
    let from = workspace, end = workspace + pairBytes(), line = COLUMN_PAIRS;
    from < end;
    from += 4, line += LINE_BYTES
  ) {
    store<usize>(next, line);
    store<u32>(next, load<u32>(from), 4);
    next += (usize(dense) | usize(load<u32>(from) !== 0)) << 3;
  }
  return next;
}

export function roundQuery(query: usize, norm: f32): void {
  const header = roundedQuery(query);
  store<f32>(header, normUpperBound(norm), QUERY_NORM_BOUND);
  store<f32>(header, roundRow(queryRows + ((query * width) << 2), norm), QUERY_STEP_SIZE);
  store<f32>(header, norm, QUERY_NORM);
  const end = listPairs(header + QUERY_PAIRS, false);
  const dense = f32(end - header - QUERY_PAIRS) > DENSE_SHARE * f32(pairBytes() << 1);
  store<usize>(header, dense ? listPairs(header + QUERY_PAIRS, true) : end);
}
