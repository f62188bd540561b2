// Places rows in cells, and passes over the chunks that are out of reach.

import { plusProduct } from "../shared/simd";
import { roundedQuery, roundQuery, TILE_ROWS, tileBytes } from "./rounding";
import { compareOne, compareTwo } from "./screening";
import {
  BARS,
  distances,
  floors,
  HOME_DISTANCES,
  keptNorms,
  keys,
  LENGTHS,
  list,
  nearest,
  QUERIES,
  standings,
  toCentres,
  tracked,
  wanted,
} from "./state";

/** A distance comes from a difference of squares in 32 bits, so it may be off by this share of the rows' lengths. */
const ROUNDING: f32 = 0.005;
/** A key's high word holds a cell above this many leading bits of a radius. */
const RADIUS_BITS: u32 = 22;

function distanceOf(nearness: f32): f32 {
  return sqrt(max<f32>(0, -2 * nearness));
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
