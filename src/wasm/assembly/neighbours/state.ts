// The memory of a search, and what is known of each query.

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

export const QUERIES: usize = 512;
/** The arrays of `standings`: each query's cell, its distances from that centre and from the pivots, and so on. */
export const HOME_DISTANCES: usize = 2048;
export const LENGTHS: usize = 4096;
export const BARS: usize = 6144;
export const CANDIDATE_COUNTS: usize = 8192;

/** A query's bar is a nearness that `wanted` kept rows are known to reach. */
export function barOf(query: usize): f32 {
  return load<f32>(standings + (query << 2), BARS);
}

export function raiseBar(query: usize, nearness: f32): void {
  if (nearness > barOf(query)) store<f32>(standings + (query << 2), nearness, BARS);
}
