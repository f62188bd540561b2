// The search for nearest neighbours. src/model/kernel/neighbour-kernel.ts describes the memory and the functions.
// Rows are first compared in 16 bits, which takes half the work and bounds their nearness from above. Only a kept row
// whose bound reaches a query's list of neighbours is compared in 32 bits.

export { cellOf, placeKept, placeQuery, searchChunk } from "./neighbours/cells";
export { settle } from "./neighbours/ranking";
export { packChunk } from "./neighbours/rounding";
export { compareOne, compareTwo } from "./neighbours/screening";
export {
  candidates,
  distances,
  floors,
  keptNorms,
  keptRows,
  keys,
  list,
  mostCandidates,
  nearest,
  pivots,
  queryRows,
  rounded,
  spare,
  standings,
  toCentres,
  tracked,
  wanted,
  width,
} from "./neighbours/state";
export { compareRows, compareWithTile, packRows, writeRows } from "./points/distance";
