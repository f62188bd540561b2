// Each query's candidates, and its nearest rows by their exact distances.

import { columnOffset } from "../points/distance";
import { NUMBERS } from "./rounding";
import {
  barOf,
  CANDIDATE_COUNTS,
  candidates,
  floors,
  keptNorms,
  keptRows,
  list,
  mostCandidates,
  nearest,
  pivots,
  raiseBar,
  standings,
  tracked,
  wanted,
  width,
} from "./state";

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
export function addCandidate(query: usize, header: usize, lane: usize, bound: f32): void {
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
