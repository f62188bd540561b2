import type { Allocator } from "../../wasm/allocator.ts";
import { type KernelGlobals, takeEach } from "../../wasm/globals.ts";
import type { PointKernels } from "../../wasm/points.ts";
import { rowBytes } from "./row-writer.ts";

type Address = number;

/** The most rows that are searched for together. The kernel has the same number. */
export const SEARCH_ROWS = 512;
/** Rounded rows lie in tiles of this many. */
export const TILE_ROWS = 16;
/** The kernel rounds eight columns at a time, and so may reach this many bytes past a row. */
const OVERHANG = 32;

export interface SearchSizes {
  readonly rows: number;
  readonly width: number;
  readonly cells: number;
  readonly neighbourCount: number;
  readonly listLength: number;
  readonly mostCandidates: number;
}

/** The addresses that the kernel holds in variables. */
export function placeSearch(
  space: Allocator,
  { rows, width, cells, neighbourCount, listLength, mostCandidates }: SearchSizes,
) {
  return takeEach(space, {
    pivots: 4 * width + OVERHANG,
    // Scaled, row after row, and for each minus half its squared distance from the pivots.
    keptRows: 4 * rows * width + OVERHANG,
    keptNorms: 4 * rows,
    // 64 bits for each kept row, which sort them cell by cell and from each centre outwards.
    sortKeys: 8 * rows,
    // The current rows are the queries or, while cells form, a batch of kept rows.
    // For each of them, the address of its entries, and that of its nearness to every centre.
    sparseRowAddresses: 4 * SEARCH_ROWS,
    centreNearnessAddresses: 4 * SEARCH_ROWS,
    queryRows: 4 * SEARCH_ROWS * width + OVERHANG,
    roundedQueries: rowBytes(SEARCH_ROWS, 1 + Math.ceil(width / 2)),
    // Cell after cell, each query's distance from the centre.
    centreDistances: 4 * SEARCH_ROWS * cells,
    // Five arrays with a number for each query, which `assembly/neighbours/state.ts` names.
    queryStates: 20 * SEARCH_ROWS,
    // For each query, the highest lower bounds so far, and the rows that wait to be compared in 32 bits.
    lowerBounds: 4 * SEARCH_ROWS * neighbourCount,
    candidates: 8 * SEARCH_ROWS * mostCandidates,
    neighbourLists: 8 * SEARCH_ROWS * listLength,
    workspace: 2 * width + 4 * OVERHANG,
  });
}

/** The room that `packChunk` needs. */
export function chunkBytes(rows: number, width: number): number {
  return Math.ceil(rows / TILE_ROWS) * TILE_ROWS * (3 + Math.ceil(width / 2)) * 4;
}

/** The functions of `assembly/neighbours.ts`. A chunk is a run of one cell's rows, in the order of the sorted keys. */
export interface NeighbourKernel
  extends Pick<PointKernels, "writeRows" | "packRows" | "compareRows">,
    KernelGlobals<keyof ReturnType<typeof placeSearch> | "width" | "neighbourCount" | "listLength" | "mostCandidates"> {
  /** Writes the keys and norms of the current rows, which are the kept rows from `first` on. */
  placeKept(first: number, rows: number, cells: number): void;
  cellOf(place: number): number;
  packChunk(first: number, rows: number, panel: Address): void;
  /** Starts the search for one of the current rows. */
  placeQuery(query: number, cells: number): void;
  /** Compares a chunk with the queries that it may be near, among those in its cell or those outside. */
  searchChunk(first: number, rows: number, panel: Address, queries: number, inOwnCell: boolean): void;
  /** Ends the search for a query, and leaves its neighbours in `neighbourLists`. */
  rankCandidates(query: number): void;
}
