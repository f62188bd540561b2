// The search for nearest neighbours. src/model/kernel/neighbour-kernel.ts describes the memory and the functions.
// Rows are first compared in 16 bits, which takes half the work and bounds their nearness from above. Only a kept row
// whose bound reaches a query's list of neighbours is compared in 32 bits.

import { columnOffset, storeHalf } from "./points/distance";
import { plusProduct } from "./shared/simd";

export { compareRows, compareWithTile, packRows, writeRows } from "./points/distance";

export let width: usize = 0;
export let wanted: usize = 0;
export let tracked: usize = 0;
export let pivots: usize = 0;
export let keptRows: usize = 0;
export let keptNorms: usize = 0;
export let keys: usize = 0;
export let list: usize = 0;
export let toCentres: usize = 0;
export let queryRows: usize = 0;
export let rounded: usize = 0;
export let distances: usize = 0;
export let standings: usize = 0;
export let floors: usize = 0;
export let candidates: usize = 0;
export let mostCandidates: usize = 0;
export let nearest: usize = 0;
export let spare: usize = 0;

const QUERIES: usize = 512;
const TILE_ROWS: usize = 16;
const LINE: usize = 64;
/** A tile's lines: its rows' ceilings, steps and numbers, and then one for each pair of columns. */
const STEPS: usize = 64;
const NUMBERS: usize = 128;
const PAIRS: usize = 192;
/** The arrays of `standings`: each query's cell, its distances from that centre and from the pivots, and so on. */
const HOME_DISTANCES: usize = 2048;
const LENGTHS: usize = 4096;
const BARS: usize = 6144;
const CANDIDATE_COUNTS: usize = 8192;
/** A row is this many steps long, so a product of two fits in 32 bits. */
const ROW_STEPS: f32 = 32000;
/** Added to a squared length, to cover squares that underflow. */
const TINY: f32 = 1e-30;
/** A distance comes from a difference of squares in 32 bits, so it may be off by this share of the rows' lengths. */
const ROUNDING: f32 = 0.005;
/** Queries with more than this share of their pairs are quicker to compare whole, two at a time. */
const WHOLE_SHARE: f32 = 0.75;
/** A key's high word holds a cell above this many leading bits of a radius. */
const RADIUS_BITS: u32 = 22;

function distanceOf(nearness: f32): f32 {
  return sqrt(max<f32>(0, -2 * nearness));
}

function pairBytes(): usize {
  return ((width + 1) >> 1) << 2;
}

function tileBytes(): usize {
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

function nearestCell(nearness: usize, cells: usize): usize {
  let home: usize = 0;
  let best = load<f32>(nearness);
  for (let cell: usize = 1; cell < cells; cell++) {
    if (!(load<f32>(nearness + (cell << 2)) > best)) continue;
    home = cell;
    best = load<f32>(nearness + (cell << 2));
  }
  return home;
}

export function placeKept(first: usize, rows: usize, cells: usize): void {
  for (let at: usize = 0; at < rows; at++) {
    const row = first + at;
    const nearness = load<usize>(toCentres + (at << 2));
    const home = nearestCell(nearness, cells);
    const radius = reinterpret<u32>(abs(distanceOf(load<f32>(nearness + (home << 2))))) >> (31 - RADIUS_BITS);
    store<f32>(keptNorms + (row << 2), load<f32>(load<usize>(list + (at << 2)), 4));
    store<usize>(keys + (row << 3), row);
    store<u32>(keys + (row << 3), (u32(home) << RADIUS_BITS) | radius, 4);
  }
}

export function cellOf(place: usize): u32 {
  return load<u32>(keys + (place << 3), 4) >> RADIUS_BITS;
}

/** From below, or with `up` from above. */
function radiusOf(place: usize, up: u32): f32 {
  return reinterpret<f32>(((load<u32>(keys + (place << 3), 4) & ((1 << RADIUS_BITS) - 1)) + up) << (31 - RADIUS_BITS));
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
function roundedQuery(query: usize): usize {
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

function roundQuery(query: usize, norm: f32): void {
  const header = roundedQuery(query);
  store<f32>(header, ceilingOf(norm), 4);
  store<f32>(header, roundRow(queryRows + ((query * width) << 2), norm), 8);
  store<f32>(header, norm, 12);
  const end = listPairs(header + 16, false);
  const whole = f32(end - header - 16) > WHOLE_SHARE * f32(pairBytes() << 1);
  store<usize>(header, whole ? listPairs(header + 16, true) : end);
}

export function placeQuery(query: usize, cells: usize): void {
  const nearness = load<usize>(toCentres + (query << 2));
  const norm = load<f32>(load<usize>(list + (query << 2)), 4);
  const home = nearestCell(nearness, cells);
  const standing = standings + (query << 2);
  roundQuery(query, norm);
  for (let cell: usize = 0; cell < cells; cell++) {
    store<f32>(distances + ((cell * QUERIES + query) << 2), distanceOf(load<f32>(nearness + (cell << 2))));
  }
  store<usize>(standing, home);
  store<f32>(standing, distanceOf(load<f32>(nearness + (home << 2))), HOME_DISTANCES);
  store<f32>(standing, distanceOf(norm), LENGTHS);
  store<f32>(standing, f32.NEGATIVE_INFINITY, BARS);
  for (let at = query * wanted; at < (query + 1) * wanted; at++) store<f32>(floors + (at << 2), f32.NEGATIVE_INFINITY);
  for (let pair = nearest + ((query * tracked) << 3), end = pair + (tracked << 3); pair < end; pair += 8) {
    store<f32>(pair, f32.NEGATIVE_INFINITY);
    store<i32>(pair, 0, 4);
  }
}

/** Minus half the squared distance, summed in the order that `compareRows` has. */
function nearnessOf(query: usize, row: usize): f32 {
  const header = load<usize>(list + (query << 2));
  const values = keptRows + ((row * width) << 2);
  const origins = pivots;
  let sum = load<f32>(header, 4) + load<f32>(keptNorms + (row << 2));
  for (let entry = header + 8, end = load<usize>(header); entry < end; entry += 8) {
    const column = columnOffset(entry);
    sum += load<f32>(entry, 4) * (load<f32>(values + column) - load<f32>(origins + column));
  }
  return sum;
}

function outranks(nearness: f32, row: usize, pair: usize): bool {
  return nearness > load<f32>(pair) || (nearness === load<f32>(pair) && row < load<usize>(pair, 4));
}

function offer(query: usize, row: usize): void {
  const nearness = nearnessOf(query, row);
  const first = nearest + ((query * tracked) << 3);
  const last = first + ((tracked - 1) << 3);
  const lastWanted = first + ((wanted - 1) << 3);
  const tie = load<f32>(lastWanted);
  if (!(nearness >= tie && outranks(nearness, row, last))) return;
  // Only the pairs that tie with the last wanted one need to move along with it.
  let place = lastWanted;
  while (place < last && load<f32>(place) === tie && tie !== f32.NEGATIVE_INFINITY) place += 8;
  for (; place > first && outranks(nearness, row, place - 8); place -= 8) store<u64>(place, load<u64>(place - 8));
  store<f32>(place, nearness);
  store<usize>(place, row, 4);
  raiseBar(query, load<f32>(lastWanted));
}

/** A query's bar is a nearness that `wanted` kept rows are known to reach. */
function barOf(query: usize): f32 {
  return load<f32>(standings + (query << 2), BARS);
}

function raiseBar(query: usize, nearness: f32): void {
  if (nearness > barOf(query)) store<f32>(standings + (query << 2), nearness, BARS);
}

export function settle(query: usize): void {
  const first = candidates + ((query * mostCandidates) << 3);
  // The latest are likely to be the nearest, and then rule out the others.
  for (let at = first + (load<usize>(standings + (query << 2), CANDIDATE_COUNTS) << 3); at > first; ) {
    at -= 8;
    if (load<f32>(at) >= barOf(query)) offer(query, load<usize>(at, 4));
  }
  store<usize>(standings + (query << 2), 0, CANDIDATE_COUNTS);
}

/** Notes a kept row for `settle`, which can pass it over if nearer ones come first. */
function addCandidate(query: usize, header: usize, lane: usize, bound: f32): void {
  const highest = bound + load<f32>(header, 4);
  if (highest < barOf(query)) return;
  const row = load<usize>(lane, NUMBERS);
  const count = load<usize>(standings + (query << 2), CANDIDATE_COUNTS);
  store<f32>(candidates + ((query * mostCandidates + count) << 3), highest);
  store<usize>(candidates + ((query * mostCandidates + count) << 3), row, 4);
  store<usize>(standings + (query << 2), count + 1, CANDIDATE_COUNTS);
  if (count + 1 === mostCandidates) settle(query);
  const error = load<f32>(header, 4) - load<f32>(header, 12) + (load<f32>(lane) - load<f32>(keptNorms + (row << 2)));
  const lowest = highest - 2 * error;
  const first = floors + ((query * wanted) << 2);
  const last = first + ((wanted - 1) << 2);
  if (!(lowest > load<f32>(last))) return;
  let place = last;
  for (; place > first && lowest > load<f32>(place - 4); place -= 4) store<f32>(place, load<f32>(place - 4));
  store<f32>(place, lowest);
  raiseBar(query, load<f32>(last));
}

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

export function searchChunk(first: usize, rows: usize, panel: usize, queries: usize, atHome: bool): void {
  const cell = cellOf(first);
  const inner = f32x4.splat(radiusOf(first, 0));
  const outer = f32x4.splat(radiusOf(first + rows - 1, 1));
  const panelEnd = panel + ((rows + TILE_ROWS - 1) / TILE_ROWS) * tileBytes();
  // A whole query waits for another.
  let waiting = QUERIES;
  for (let query: usize = 0; query < queries; query += 4) {
    const standing = standings + (query << 2);
    const home = i32x4.bitmask(i32x4.eq(v128.load(standing), i32x4.splat(cell)));
    let due = atHome ? home : home ^ 15;
    if (!due) continue;
    const distance = v128.load(distances + ((usize(cell) * QUERIES + query) << 2));
    const length = v128.load(standing, LENGTHS);
    const lengths = f32x4.add(f32x4.add(length, length), f32x4.add(distance, outer));
    const squaredReach = f32x4.pmax(f32x4.splat(0), f32x4.mul(f32x4.splat(-2), v128.load(standing, BARS)));
    const reach = plusProduct(f32x4.sqrt(squaredReach), f32x4.splat(ROUNDING), lengths);
    const fromShell = f32x4.pmax(f32x4.sub(distance, outer), f32x4.sub(inner, distance));
    // A kept row is no nearer to another centre than to its own.
    const fromBorder = f32x4.mul(f32x4.splat(0.5), f32x4.sub(distance, v128.load(standing, HOME_DISTANCES)));
    due &= ~i32x4.bitmask(f32x4.gt(f32x4.pmax(fromShell, fromBorder), reach));
    for (; due && query + ctz(due) < queries; due &= due - 1) {
      const next = query + ctz(due);
      if (load<usize>(roundedQuery(next)) !== roundedQuery(next + 1)) compareOne(next, panel, panelEnd);
      else if (waiting === QUERIES) waiting = next;
      else {
        compareTwo(waiting, next, panel, panelEnd);
        waiting = QUERIES;
      }
    }
  }
  if (waiting !== QUERIES) compareOne(waiting, panel, panelEnd);
}
