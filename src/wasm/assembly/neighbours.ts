// The search for nearest neighbours. src/model/kernel/neighbour-kernel.ts describes the memory and the functions.
// A query is a row whose neighbours are sought among the kept rows. The nearness of two rows is minus half their
// squared distance, and a row's norm is its nearness to the pivots, which are each column's typical value.
// Rows are first screened in 16 bits, which takes half the work and bounds their nearness from above. Only a kept row
// whose bound reaches a query's cutoff becomes a candidate, to be compared in 32 bits.

export { cellOf, placeKept, placeQuery, searchChunk } from "./neighbours/cells";
export { rankCandidates } from "./neighbours/ranking";
export { packChunk } from "./neighbours/rounding";
export { screenQuery, screenTwoQueries } from "./neighbours/screening";
export {
  candidates,
  centreDistances,
  centreNearnessAddresses,
  keptNorms,
  keptRows,
  listLength,
  lowerBounds,
  mostCandidates,
  neighbourCount,
  neighbourLists,
  pivots,
  queryRows,
  queryStates,
  roundedQueries,
  sortKeys,
  sparseRowAddresses,
  width,
  workspace,
} from "./neighbours/state";
export { compareRows, compareWithTile, packRows, writeRows } from "./points/distance";
