import { Allocator } from "../../wasm/allocator.ts";
import { setGlobals, takeEach } from "../../wasm/globals.ts";
import { loadKernel } from "../../wasm/load.ts";
import { panelBytes, wholeTiles } from "../../wasm/points.ts";
import type { Features } from "../predictor.ts";
import type { Scaler } from "../scaler.ts";
import { chunkBytes, type NeighbourKernel, placeSearch, SEARCH_ROWS, TILE_ROWS } from "./neighbour-kernel.ts";
import type { KeptRows } from "./reference-rows.ts";
import { choosePivots, rowBytes } from "./row-writer.ts";

/** Fewer rows than this form one cell, since comparing with all of them is quick. */
const LEAST_ROWS = 8192;
const ROWS_PER_CELL = 128;
const MOST_CELLS = 512;
const CHUNK_ROWS = 128;
/** Among n rows in random order, about ln n are the nearest so far. */
const CANDIDATES_PER_NEIGHBOUR = 12;
/** Kept rows meet the centres this many at a time, which stay in the cache. */
const BATCH_ROWS = 64;

interface Chunk {
  readonly first: number;
  readonly rows: number;
  readonly panel: number;
}

/**
 * Finds each row's nearest kept rows, exactly. The kept rows are parted into cells, each of those nearest to one of a
 * few centres. It looks in the row's own cell first, and then passes over each chunk of rows that the triangle
 * inequality puts further away than those already found.
 */
export class NeighbourSearch {
  /** Two views of `listLength` pairs for each row, nearest first: a nearness, then a kept row's number. */
  readonly nearness: Float32Array;
  readonly rowNumbers: Int32Array;
  private readonly scaler: Scaler;
  private readonly cells: number;
  private readonly chunks: readonly Chunk[];
  private readonly kernel: NeighbourKernel;
  private readonly at: ReturnType<typeof placeSearch> & Record<"entries" | "centres" | "results" | "panels", number>;

  /** Past the first `neighbourCount`, only rows that tie with the last of them are sure to be right. */
  constructor({ scaler, features }: KeptRows, neighbourCount: number, listLength: number) {
    const [{ rows }, { width }] = [features, scaler];
    const cells = rows < LEAST_ROWS ? 1 : Math.min(MOST_CELLS, Math.floor(rows / ROWS_PER_CELL));
    const sizes = { width, neighbourCount, listLength, mostCandidates: CANDIDATES_PER_NEIGHBOUR * neighbourCount };
    const space = new Allocator();
    const variables = placeSearch(space, { rows, cells, ...sizes });
    const at = takeEach(space, {
      entries: rowBytes(SEARCH_ROWS, width),
      centres: panelBytes(cells, width),
      results: 4 * SEARCH_ROWS * wholeTiles(cells),
      panels: chunkBytes(rows + cells * TILE_ROWS, width),
    });
    const memory = space.createMemory(`keeping ${rows} rows`);
    const { buffer } = memory;
    this.scaler = scaler;
    this.cells = cells;
    this.at = { ...variables, ...at };
    this.kernel = loadKernel("neighbours", memory);
    this.nearness = new Float32Array(buffer, variables.neighbourLists, 2 * SEARCH_ROWS * listLength);
    this.rowNumbers = new Int32Array(buffer, variables.neighbourLists, 2 * SEARCH_ROWS * listLength);
    setGlobals(this.kernel, { ...variables, ...sizes });
    new Float32Array(buffer, variables.pivots).set(choosePivots(scaler, features));
    const centreNearnessAddresses = new Uint32Array(buffer, variables.centreNearnessAddresses, SEARCH_ROWS);
    for (let row = 0; row < SEARCH_ROWS; row++) centreNearnessAddresses[row] = at.results + 4 * row * wholeTiles(cells);
    scaler.transform(features, { into: new Float32Array(buffer, variables.keptRows, rows * width) });
    this.formCells(rows);
    this.chunks = this.packChunks(rows);
  }

  search(features: Features): void {
    const { kernel, scaler, at } = this;
    const queries = features.rows;
    scaler.transform(features, { into: new Float32Array(this.nearness.buffer, at.queryRows, queries * scaler.width) });
    this.compareWithCentres(at.queryRows, queries);
    for (let query = 0; query < queries; query++) kernel.placeQuery(query, this.cells);
    for (const inOwnCell of [true, false]) {
      for (const { first, rows, panel } of this.chunks) kernel.searchChunk(first, rows, panel, queries, inOwnCell);
    }
    for (let query = 0; query < queries; query++) kernel.rankCandidates(query);
  }

  private formCells(rows: number): void {
    const { kernel, cells, at } = this;
    const { width } = this.scaler;
    for (let cell = 0, next = at.entries; cell < cells; cell++) {
      const centre = at.keptRows + 4 * width * Math.floor((cell * rows) / cells);
      next = kernel.writeRows(
        centre,
        Math.min(1, rows),
        width,
        at.pivots,
        width,
        at.sparseRowAddresses + 4 * cell,
        next,
      );
    }
    kernel.packRows(at.sparseRowAddresses, cells, width, at.centres);
    for (let first = 0; first < rows; first += BATCH_ROWS) {
      const count = Math.min(BATCH_ROWS, rows - first);
      this.compareWithCentres(at.keptRows + 4 * width * first, count);
      kernel.placeKept(first, count, cells);
    }
    new BigUint64Array(this.nearness.buffer, at.sortKeys, rows).sort();
  }

  private packChunks(rows: number): Chunk[] {
    const { kernel } = this;
    const chunks: Chunk[] = [];
    for (let first = 0, panel = this.at.panels; first < rows; ) {
      let size = Math.min(CHUNK_ROWS, rows - first);
      while (kernel.cellOf(first + size - 1) !== kernel.cellOf(first)) size--;
      kernel.packChunk(first, size, panel);
      chunks.push({ first, rows: size, panel });
      first += size;
      panel += chunkBytes(size, this.scaler.width);
    }
    return chunks;
  }

  /** Makes these scaled rows the kernel's current rows, and writes each one's nearness to every centre. */
  private compareWithCentres(dense: number, rows: number): void {
    const { kernel, at } = this;
    const { width } = this.scaler;
    kernel.writeRows(dense, rows, width, at.pivots, width, at.sparseRowAddresses, at.entries);
    // A lone cell rules nothing out, so its nearnesses can stay 0.
    if (this.cells > 1)
      kernel.compareRows(
        at.sparseRowAddresses,
        rows,
        at.centres,
        wholeTiles(this.cells),
        width,
        0,
        at.centreNearnessAddresses,
      );
  }
}
