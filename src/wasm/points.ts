import type { MatrixKernels } from "./matrix.ts";

type Address = number;

/** A panel holds rows in tiles of this many, each tile column by column. */
export const TILE_ROWS = 32;
/** `pickViolators` deals the rows into this many buckets. */
export const BUCKETS = 64;

export function wholeTiles(rows: number): number {
  return Math.ceil(rows / TILE_ROWS) * TILE_ROWS;
}

export function panelBytes(rows: number, width: number): number {
  return wholeTiles(rows) * (width + 1) * 4;
}

/**
 * `loadKernel<PointKernels>("points", memory)`. A row is kept as the columns in which it differs from a typical row, the
 * pivots. Flows differ in few, which makes a distance several times cheaper than a dense product. A list is an array
 * of rows' addresses.
 */
export interface PointKernels extends Pick<MatrixKernels, "dotRows"> {
  /**
   * Turns dense rows into such rows, from `into` on, and lists them. Returns where they end. A row that differs in over
   * `wholeAbove` columns keeps them all, so that it can be compared together with another.
   */
  writeRows(
    dense: Address,
    rows: number,
    width: number,
    pivots: Address,
    wholeAbove: number,
    list: Address,
    into: Address,
  ): Address;
  /** Fills out the last tile with rows that are infinitely far away. */
  packRows(list: Address, rows: number, width: number, panel: Address): void;
  /**
   * Compares each listed row with each of a panel's whole tiles, writing at the address that `outs` lists for it:
   * e^(-gamma × squared distance), or with a gamma of 0, its nearness, which is minus half the squared distance.
   */
  compareRows(
    list: Address,
    rows: number,
    panel: Address,
    panelRows: number,
    width: number,
    gamma: number,
    outs: Address,
  ): void;
  /** Writes the floats at `count` indices, and zeros from there up to `stride`. */
  gatherFloats(source: Address, indices: Address, count: number, out: Address, stride: number): void;

  /**
   * Writes four arrays of `BUCKETS`: the highest residual that may rise, the negated lowest that may fall, and the
   * rows of each. A `problem` is four arrays of `size`: residuals, coefficients, and their lower and upper limits.
   */
  pickViolators(problem: Address, size: number, picks: Address): void;
  /** Sequential minimal optimisation over a whole kernel matrix. */
  solveSubproblem(
    problem: Address,
    size: number,
    matrix: Address,
    tolerance: number,
    steps: number,
    spare: Address,
  ): void;
  /** Subtracts multiples of the arrays that `rows` lists. `count` is a multiple of 4. */
  subtractRows(residuals: Address, size: number, rows: Address, factors: Address, count: number): void;

  /** A `plane` is an intercept and then a weight for each column. */
  rowProduct(row: Address, plane: Address): number;
  /**
   * One pass of dual coordinate descent over the rows in `order`. Drops those held at a limit by more than `bar`,
   * returns how many remain, and writes the largest violation at `worst`.
   */
  descend(
    problem: Address,
    size: number,
    list: Address,
    order: Address,
    count: number,
    plane: Address,
    bar: number,
    worst: Address,
  ): number;
}
