// Each query's candidates, and its nearest rows by their exact distances.

import { columnOffset } from "../points/distance";
import { QUERY_NORM, QUERY_NORM_BOUND, ROW_NUMBERS } from "./rounding";
import {
  CANDIDATE_COUNTS,
  candidates,
  cutoffOf,
  keptNorms,
  keptRows,
  listLength,
  lowerBounds,
  mostCandidates,
  neighbourCount,
  neighbourLists,
  pivots,
  queryStates,
  raiseCutoff,
  sparseRowAddresses,
  width,
} from "./state";

/** Minus half the squared distance, summed in the order that `compareRows` has. */
function nearnessOf(query: usize, row: usize): f32 {
  const sparseRow = load<usize>(sparseRowAddresses + (query << 2));
  const values = keptRows + ((row * width) << 2);
  const pivotValues = pivots;
  let sum = load<f32>(sparseRow, 4) + load<f32>(keptNorms + (row << 2));
  for (let entry = sparseRow + 8, end = load<usize>(sparseRow); entry < end; entry += 8) {
    const column = columnOffset(entry);
    sum += load<f32>(entry, 4) * (load<f32>(values + column) - load<f32>(pivotValues + column));
  }
  return sum;
}

function outranks(nearness: f32, row: usize, pair: usize): bool {
  return nearness > load<f32>(pair) || (nearness === load<f32>(pair) && row < load<usize>(pair, 4));
}

function insertIfNearer(query: usize, row: usize): void {
  const nearness = nearnessOf(query, row);
  const first = neighbourLists + ((query * listLength) << 3);
  const last = first + ((listLength - 1) << 3);
  const lastNeighbour = first + ((neighbourCount - 1) << 3);
  const tiedNearness = load<f32>(lastNeighbour);
  if (!(nearness >= tiedNearness && outranks(nearness, row, last))) return;
  // Only the pairs that tie with the last neighbour need to move along with it.
  let place = lastNeighbour;
  while (place < last && load<f32>(place) === tiedNearness && tiedNearness !== f32.NEGATIVE_INFINITY) place += 8;
  for (; place > first && outranks(nearness, row, place - 8); place -= 8) store<u64>(place, load<u64>(place - 8));
  store<f32>(place, nearness);
  store<usize>(place, row, 4);
  raiseCutoff(query, load<f32>(lastNeighbour));
}

export function rankCandidates(query: usize): void {
  const first = candidates + ((query * mostCandidates) << 3);
  // The latest are likely to be the nearest, and then rule out the others.
  for (let at = first + (load<usize>(queryStates + (query << 2), CANDIDATE_COUNTS) << 3); at > first; ) {
    at -= 8;
    if (load<f32>(at) >= cutoffOf(query)) insertIfNearer(query, load<usize>(at, 4));
  }
  store<usize>(queryStates + (query << 2), 0, CANDIDATE_COUNTS);
}

/** Notes a kept row for `rankCandidates`, which can pass it over if nearer ones come first. */
export function addCandidate(query: usize, header: usize, lane: usize, bound: f32): void {
  const upperBound = bound + load<f32>(header, QUERY_NORM_BOUND);
  if (upperBound < cutoffOf(query)) return;
  const row = load<usize>(lane, ROW_NUMBERS);
  const count = load<usize>(queryStates + (query << 2), CANDIDATE_COUNTS);
  store<f32>(candidates + ((query * mostCandidates + count) << 3), upperBound);
  store<usize>(candidates + ((query * mostCandidates + count) << 3), row, 4);
  store<usize>(queryStates + (query << 2), count + 1, CANDIDATE_COUNTS);
  if (count + 1 === mostCandidates) rankCandidates(query);
  const error =
    load<f32>(header, QUERY_NORM_BOUND) -
    load<f32>(header, QUERY_NORM) +
    (load<f32>(lane) - load<f32>(keptNorms + (row << 2)));
  const lowerBound = upperBound - 2 * error;
  const first = lowerBounds + ((query * neighbourCount) << 2);
  const last = first + ((neighbourCount - 1) << 2);
  if (!(lowerBound > load<f32>(last))) return;
  let place = last;
  for (; place > first && lowerBound > load<f32>(place - 4); place -= 4) store<f32>(place, load<f32>(place - 4));
  store<f32>(place, lowerBound);
  raiseCutoff(query, load<f32>(last));
}
