// The memory of a search, and what is known of each query.

export let width: usize = 0;
export let neighbourCount: usize = 0;
export let listLength: usize = 0;
export let pivots: usize = 0;
export let keptRows: usize = 0;
export let keptNorms: usize = 0;
export let sortKeys: usize = 0;
export let sparseRowAddresses: usize = 0;
export let centreNearnessAddresses: usize = 0;
export let queryRows: usize = 0;
export let roundedQueries: usize = 0;
export let centreDistances: usize = 0;
export let queryStates: usize = 0;
export let lowerBounds: usize = 0;
export let candidates: usize = 0;
export let mostCandidates: usize = 0;
export let neighbourLists: usize = 0;
export let workspace: usize = 0;

export const MOST_QUERIES: usize = 512;
/** The arrays of `queryStates`, by their offsets in bytes. The first holds each query's own cell. */
export const OWN_CENTRE_DISTANCES: usize = 2048;
export const PIVOT_DISTANCES: usize = 4096;
export const CUTOFFS: usize = 6144;
export const CANDIDATE_COUNTS: usize = 8192;

/** A query's cutoff is a nearness that `neighbourCount` kept rows are known to reach. */
export function cutoffOf(query: usize): f32 {
  return load<f32>(queryStates + (query << 2), CUTOFFS);
}

export function raiseCutoff(query: usize, nearness: f32): void {
  if (nearness > cutoffOf(query)) store<f32>(queryStates + (query << 2), nearness, CUTOFFS);
}
