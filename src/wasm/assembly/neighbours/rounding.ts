// Rows in 16 bits: kept rows in tiles, and queries as lists.

import { keptNorms, keptRows, keys, pivots, queryRows, rounded, spare, width } from "./state";

export const TILE_ROWS: usize = 16;
export const LINE: usize = 64;
/** A tile's lines: its rows' ceilings, steps and numbers, and then one for each pair of columns. */
export const STEPS: usize = 64;
export const NUMBERS: usize = 128;
export const PAIRS: usize = 192;
/** A row is this many steps long, so a product of two fits in 32 bits. */
const ROW_STEPS: f32 = 32000;
/** Added to a squared length, to cover squares that underflow. */
const TINY: f32 = 1e-30;
/** Queries with more than this share of their pairs are quicker to compare whole, two at a time. */
const WHOLE_SHARE: f32 = 0.75;

function pairBytes(): usize {
  return ((width + 1) >> 1) << 2;
}

export function tileBytes(): usize {
  return PAIRS + pairBytes() * TILE_ROWS;
}

/**
 * A row's norm, raised by its share of the most that a nearness can be underrated. Rounding to steps moves a row by at
 * most √width / 2 of them, and each addition in 32 bits may lose a last place.
 */
function ceilingOf(norm: f32): f32 {
  const error: f32 = (f32(1.05) * sqrt(f32(width))) / ROW_STEPS + f32(width + 16) * f32.EPSILON;
  return norm * (1 - error) + TINY;
}

function inSteps(row: usize, at: usize, factor: v128): v128 {
  // Adding 1.5 × 2^23 rounds to a whole number and leaves it in the low bits.
  const shifter = f32x4.splat(12582912);
  const steps = f32x4.mul(f32x4.sub(v128.load(row + at), v128.load(pivots + at)), factor);
  return i32x4.sub(f32x4.add(steps, shifter), shifter);
}

/** Writes a row's offsets from the pivots to `spare` in 16 bits, and returns the size of their step. */
function roundRow(row: usize, norm: f32): f32 {
  const step = sqrt(TINY - 2 * norm) / ROW_STEPS;
  const factor = f32x4.splat(1 / step);
  for (let at: usize = 0; at < width << 2; at += 32) {
    v128.store(spare + (at >> 1), i16x8.narrow_i32x4_s(inSteps(row, at, factor), inSteps(row, at + 16, factor)));
  }
  store<i16>(spare + (width << 1), 0);
  return step;
}

export function packChunk(first: usize, rows: usize, panel: usize): void {
  for (let place: usize = 0; place < ((rows + TILE_ROWS - 1) & ~(TILE_ROWS - 1)); place++) {
    const lane = panel + (place / TILE_ROWS) * tileBytes() + ((place % TILE_ROWS) << 2);
    // NaN reaches no list.
    store<f32>(lane, f32.NaN);
    if (place >= rows) continue;
    const row = load<usize>(keys + ((first + place) << 3));
    const norm = load<f32>(keptNorms + (row << 2));
    store<f32>(lane, ceilingOf(norm));
    store<f32>(lane, roundRow(keptRows + ((row * width) << 2), norm), STEPS);
    store<usize>(lane, row, NUMBERS);
    for (let from = spare, end = spare + pairBytes(), to = lane; from < end; from += 4, to += LINE) {
      store<u32>(to, load<u32>(from), PAIRS);
    }
  }
}

/** A query's end, ceiling, step and norm, and then its pairs of columns that are not 0, each after its line. */
export function roundedQuery(query: usize): usize {
  return rounded + query * (16 + (pairBytes() << 1));
}

/** Returns where the pairs end. With `whole`, it keeps those that are 0 too. */
function listPairs(into: usize, whole: bool): usize {
  let next = into;
  for (let from = spare, end = spare + pairBytes(), line = PAIRS; from < end; from += 4, line += LINE) {
    store<usize>(next, line);
    store<u32>(next, load<u32>(from), 4);
    next += (usize(whole) | usize(load<u32>(from) !== 0)) << 3;
  }
  return next;
}

export function roundQuery(query: usize, norm: f32): void {
  const header = roundedQuery(query);
  store<f32>(header, ceilingOf(norm), 4);
  store<f32>(header, roundRow(queryRows + ((query * width) << 2), norm), 8);
  store<f32>(header, norm, 12);
  const end = listPairs(header + 16, false);
  const whole = f32(end - header - 16) > WHOLE_SHARE * f32(pairBytes() << 1);
  store<usize>(header, whole ? listPairs(header + 16, true) : end);
}
