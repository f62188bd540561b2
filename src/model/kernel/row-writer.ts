import type { Allocator } from "../../wasm/allocator.ts";
import type { PointKernels } from "../../wasm/points.ts";
import { featureRange, featureRows } from "../features.ts";
import type { Features } from "../predictor.ts";
import type { Scaler } from "../scaler.ts";

const PIVOT_ROWS = 31;
const BLOCK_ROWS = 256;

/** Each scaled column's median over a few rows, which is its usual value if it has one. */
export function choosePivots(scaler: Scaler, features: Features): Float32Array {
  const { width } = scaler;
  if (features.rows === 0) return new Float32Array(width);
  const rows = Array.from({ length: PIVOT_ROWS }, (_, at) => Math.floor((at * features.rows) / PIVOT_ROWS));
  const dense = scaler.transform(featureRows(features, rows));
  const [pivots, column] = [new Float32Array(width), new Float32Array(PIVOT_ROWS)];
  for (let at = 0; at < width; at++) {
    for (let row = 0; row < PIVOT_ROWS; row++) column[row] = dense[row * width + at];
    pivots[at] = column.sort()[PIVOT_ROWS >> 1];
  }
  return pivots;
}

/** Room for `rows` rows that each differ from the pivots in at most `entries` columns. */
export function rowBytes(rows: number, entries: number): number {
  return (rows * (entries + 1) + 1) * 8;
}

/** Scales rows and writes them in the form that the point kernels read. */
export class RowWriter {
  private readonly scaler: Scaler;
  private readonly pivots: Float32Array;
  private readonly pivotsAt: number;
  private readonly denseAt: number;

  /** A row that differs from the pivots in over `wholeAbove` columns takes room for all. */
  constructor(
    scaler: Scaler,
    pivots: Float32Array,
    space: Allocator,
    private readonly wholeAbove = scaler.width,
  ) {
    this.scaler = scaler;
    this.pivots = pivots;
    this.pivotsAt = space.take(scaler.width * 4);
    this.denseAt = space.take(BLOCK_ROWS * scaler.width * 4);
  }

  write(kernels: PointKernels, memory: WebAssembly.Memory, features: Features, list: number, into: number): void {
    const { scaler, pivotsAt, denseAt } = this;
    const dense = new Float32Array(memory.buffer, denseAt, BLOCK_ROWS * scaler.width);
    new Float32Array(memory.buffer, pivotsAt, scaler.width).set(this.pivots);
    for (let first = 0, next = into; first < features.rows; first += BLOCK_ROWS) {
      const block = featureRange(features, first, first + BLOCK_ROWS);
      scaler.transform(block, { into: dense });
      next = kernels.writeRows(denseAt, block.rows, scaler.width, pivotsAt, this.wholeAbove, list + first * 4, next);
    }
  }
}
