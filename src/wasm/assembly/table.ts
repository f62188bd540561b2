// The loops over every cell of a table that is being read. src/table/kernel.ts describes the functions.

export { findCells, readColumn } from "./table/cells";
export { decodeRuns } from "./table/runs";
