import { Allocator } from "../../wasm/allocator.ts";
import { wholeTiles } from "../../wasm/points.ts";
import { featureRows } from "../features.ts";
import type { Features } from "../predictor.ts";
import { Cells } from "./cells.ts";
import { type Chunk, distanceOf, type KeptRows, planChunks, RESULT_FLOATS, ReferenceRows } from "./reference-rows.ts";
import { choosePivots } from "./row-writer.ts";

const CHUNK_ROWS = 128;
/** The most rows that are searched for together. */
export const SEARCH_ROWS = RESULT_FLOATS / wholeTiles(CHUNK_ROWS);
/** A distance comes from a difference of squares in 32 bits, so it may be off by this share of the rows' lengths. */
const ROUNDING = 0.005;

/**
 * Finds each row's nearest kept rows, exactly. It looks in the row's own cell first, and then passes over each chunk of
 * rows that the triangle inequality puts further away than those already found.
 */
export class NeighbourSearch {
  /** Two views of `tracked` pairs for each row, nearest first: a nearness, then a kept row's number. */
  readonly nearness: Float32Array;
  readonly rowNumbers: Int32Array;
  private readonly cells: Cells;
  private readonly chunks: readonly Chunk[];
  private readonly reference: ReferenceRows;
  private readonly orderAt: number;
  /** Cell after cell, each row's distance from the centre. */
  private readonly distances: Float32Array;
  private readonly homes = new Int32Array(SEARCH_ROWS);
  private readonly homeDistances = new Float32Array(SEARCH_ROWS);
  private readonly lengths = new Float32Array(SEARCH_ROWS);
  /** How far away each row's last wanted neighbour is, so far. */
  private readonly reaches = new Float32Array(SEARCH_ROWS);
  private readonly listed = new Int32Array(SEARCH_ROWS);

  /** Past the `wanted` nearest, only rows that tie with the last of them are sure to be right. */
  constructor(
    kept: KeptRows,
    private readonly wanted: number,
    private readonly tracked: number,
  ) {
    const { scaler, features } = kept;
    const pivots = choosePivots(scaler, features);
    const space = new Allocator();
    this.cells = new Cells(kept, pivots);
    const { order, sizes, count } = this.cells;
    this.chunks = planChunks(sizes, scaler.width, space, CHUNK_ROWS);
    this.orderAt = space.take(order.byteLength);
    const words = 2 * SEARCH_ROWS * tracked;
    const nearest = space.take(words * 4);
    const sorted = count > 1 ? featureRows(features, order) : features;
    this.reference = new ReferenceRows({ scaler, features: sorted }, this.chunks, space, pivots);
    const { buffer } = this.reference.memory;
    new Int32Array(buffer, this.orderAt).set(order);
    this.nearness = new Float32Array(buffer, nearest, words);
    this.rowNumbers = new Int32Array(buffer, nearest, words);
    this.distances = new Float32Array(count * SEARCH_ROWS);
  }

  search(features: Features): void {
    const { rows } = features;
    this.cells.measure(features, (row, nearness, home) => {
      for (let cell = 0; cell < nearness.length; cell++)
        this.distances[cell * SEARCH_ROWS + row] = distanceOf(nearness[cell]);
      this.homes[row] = home;
      this.homeDistances[row] = distanceOf(nearness[home]);
    });
    this.reference.write(features);
    for (let row = 0; row < rows; row++) this.lengths[row] = this.reference.lengthOf(row);
    for (let at = 0; at < 2 * rows * this.tracked; at += 2) {
      this.nearness[at] = Number.NEGATIVE_INFINITY;
      this.rowNumbers[at + 1] = 0;
    }
    this.reaches.fill(Number.POSITIVE_INFINITY);
    for (const atHome of [true, false]) {
      for (const chunk of this.chunks) this.compare(this.rowsInReach(chunk, rows, atHome), chunk);
    }
  }

  private rowsInReach({ segment: cell, first, rows: size }: Chunk, rows: number, atHome: boolean): Int32Array {
    const { distances, homes, homeDistances, lengths, reaches, listed } = this;
    const [inner, outer] = [this.cells.radii[first], this.cells.radii[first + size - 1]];
    let count = 0;
    for (let row = 0; row < rows; row++) {
      if ((homes[row] === cell) !== atHome) continue;
      const distance = distances[cell * SEARCH_ROWS + row];
      const reach = reaches[row] + ROUNDING * (2 * lengths[row] + distance + outer);
      // The last holds because a kept row is no nearer to another centre than to its own.
      const beyond = distance - outer > reach || inner - distance > reach || distance - homeDistances[row] > 2 * reach;
      if (!beyond) listed[count++] = row;
    }
    return listed.subarray(0, count);
  }

  private compare(rows: Int32Array, chunk: Chunk): void {
    if (rows.length === 0) return;
    const { reference, nearness, wanted, tracked } = this;
    reference.compare(rows, chunk, 0);
    for (let at = 0; at < rows.length; at++) {
      const [results, start] = [reference.results + at * chunk.stride * 4, 2 * rows[at] * tracked];
      const numbers = this.orderAt + chunk.first * 4;
      reference.kernels.keepNearest(results, chunk.stride, numbers, nearness.byteOffset + start * 4, wanted, tracked);
      this.reaches[rows[at]] = distanceOf(nearness[start + 2 * (wanted - 1)]);
    }
  }
}
