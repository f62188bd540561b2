// Places rows in cells, and passes over the chunks that are too far from a query.

import { plusProduct } from "../shared/simd";
import { roundedQuery, roundQuery, TILE_ROWS, tileBytes } from "./rounding";
import { screenQuery, screenTwoQueries } from "./screening";
import {
  CUTOFFS,
  centreDistances,
  centreNearnessAddresses,
  keptNorms,
  listLength,
  lowerBounds,
  MOST_QUERIES,
  neighbourCount,
  neighbourLists,
  OWN_CENTRE_DISTANCES,
  PIVOT_DISTANCES,
  queryStates,
  sortKeys,
  sparseRowAddresses,
} from "./state";

/** A distance comes from a difference of squares in 32 bits, so it may be off by this share of the rows' lengths. */
const DISTANCE_ERROR: f32 = 0.005;
/** A key's high word holds a cell above this many leading bits of a radius. */
const RADIUS_BITS: u32 = 22;

function distanceOf(nearness: f32): f32 {
  return sqrt(max<f32>(0, -2 * nearness));
}

function nearestCell(nearness: usize, cells: usize): usize {
  let ownCell: usize = 0;
  let best = load<f32>(nearness);
  for (let cell: usize = 1; cell < cells; cell++) {
    if (!(load<f32>(nearness + (cell << 2)) > best)) continue;
    ownCell = cell;
    best = load<f32>(nearness + (cell << 2));
  }
  return ownCell;
}

export function placeKept(first: usize, rows: usize, cells: usize): void {
  for (let at: usize = 0; at < rows; at++) {
    const row = first + at;
    const nearness = load<usize>(centreNearnessAddresses + (at << 2));
    const ownCell = nearestCell(nearness, cells);
    const radius = reinterpret<u32>(abs(distanceOf(load<f32>(nearness + (ownCell << 2))))) >> (31 - RADIUS_BITS);
    store<f32>(keptNorms + (row << 2), load<f32>(load<usize>(sparseRowAddresses + (at << 2)), 4));
    store<usize>(sortKeys + (row << 3), row);
    store<u32>(sortKeys + (row << 3), (u32(ownCell) << RADIUS_BITS) | radius, 4);
  }
}

export function cellOf(place: usize): u32 {
  return load<u32>(sortKeys + (place << 3), 4) >> RADIUS_BITS;
}

/** A kept row's distance from its centre, rounded down if `roundUp` is 0 and up if it is 1. */
function radiusOf(place: usize, roundUp: u32): f32 {
  return reinterpret<f32>(
    ((load<u32>(sortKeys + (place << 3), 4) & ((1 << RADIUS_BITS) - 1)) + roundUp) << (31 - RADIUS_BITS),
  );
}

export function placeQuery(query: usize, cells: usize): void {
  const nearness = load<usize>(centreNearnessAddresses + (query << 2));
  const norm = load<f32>(load<usize>(sparseRowAddresses + (query << 2)), 4);
  const ownCell = nearestCell(nearness, cells);
  const state = queryStates + (query << 2);
  roundQuery(query, norm);
  for (let cell: usize = 0; cell < cells; cell++) {
    store<f32>(centreDistances + ((cell * MOST_QUERIES + query) << 2), distanceOf(load<f32>(nearness + (cell << 2))));
  }
  store<usize>(state, ownCell);
  store<f32>(state, distanceOf(load<f32>(nearness + (ownCell << 2))), OWN_CENTRE_DISTANCES);
  store<f32>(state, distanceOf(norm), PIVOT_DISTANCES);
  store<f32>(state, f32.NEGATIVE_INFINITY, CUTOFFS);
  for (let at = query * neighbourCount; at < (query + 1) * neighbourCount; at++)
    store<f32>(lowerBounds + (at << 2), f32.NEGATIVE_INFINITY);
  for (let pair = neighbourLists + ((query * listLength) << 3), end = pair + (listLength << 3); pair < end; pair += 8) {
    store<f32>(pair, f32.NEGATIVE_INFINITY);
    store<i32>(pair, 0, 4);
  }
}

export function searchChunk(first: usize, rows: usize, panel: usize, queries: usize, inOwnCell: bool): void {
  const cell = cellOf(first);
  const leastRadius = f32x4.splat(radiusOf(first, 0));
  const greatestRadius = f32x4.splat(radiusOf(first + rows - 1, 1));
  const panelEnd = panel + ((rows + TILE_ROWS - 1) / TILE_ROWS) * tileBytes();
  // A dense query waits to be screened together with another.
  let unpairedQuery = MOST_QUERIES;
  for (let query: usize = 0; query < queries; query += 4) {
    const state = queryStates + (query << 2);
    // Four queries at a time, with a bit for each.
    const ofThisCell = i32x4.bitmask(i32x4.eq(v128.load(state), i32x4.splat(cell)));
    let unscreened = inOwnCell ? ofThisCell : ofThisCell ^ 15;
    if (!unscreened) continue;
    const distance = v128.load(centreDistances + ((usize(cell) * MOST_QUERIES + query) << 2));
    const pivotDistance = v128.load(state, PIVOT_DISTANCES);
    const errorScale = f32x4.add(f32x4.add(pivotDistance, pivotDistance), f32x4.add(distance, greatestRadius));
    const squaredRadius = f32x4.pmax(f32x4.splat(0), f32x4.mul(f32x4.splat(-2), v128.load(state, CUTOFFS)));
    const searchRadius = plusProduct(f32x4.sqrt(squaredRadius), f32x4.splat(DISTANCE_ERROR), errorScale);
    const gapToChunk = f32x4.pmax(f32x4.sub(distance, greatestRadius), f32x4.sub(leastRadius, distance));
    // A kept row is no nearer to another centre than to its own.
    const gapToCell = f32x4.mul(f32x4.splat(0.5), f32x4.sub(distance, v128.load(state, OWN_CENTRE_DISTANCES)));
    unscreened &= ~i32x4.bitmask(f32x4.gt(f32x4.pmax(gapToChunk, gapToCell), searchRadius));
    for (; unscreened && query + ctz(unscreened) < queries; unscreened &= unscreened - 1) {
      const next = query + ctz(unscreened);
      if (load<usize>(roundedQuery(next)) !== roundedQuery(next + 1)) screenQuery(next, panel, panelEnd);
      else if (unpairedQuery === MOST_QUERIES) unpairedQuery = next;
      else {
        screenTwoQueries(unpairedQuery, next, panel, panelEnd);
        unpairedQuery = MOST_QUERIES;
      }
    }
  }
  if (unpairedQuery !== MOST_QUERIES) screenQuery(unpairedQuery, panel, panelEnd);
}
