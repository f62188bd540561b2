/** Adds the result to what `out` holds, instead of replacing it. */
export const ADD = 1;
/** Replaces negative results with 0. */
export const RECTIFY = 2;

/** From `assembly/shared/matrix.ts`. Matrices are row-major floats at byte addresses; no size may be 0. */
export interface MatrixKernels {
  /**
   * out[rows × columns] = a[rows × depth] · b[depth × columns], where `columns` is a multiple of 16. With `transposeA`,
   * `a` is stored as [depth × rows]. `biases` is 0 or, without `ADD`, the address of a number to add to each row.
   */
  multiply(
    out: number,
    a: number,
    b: number,
    rows: number,
    columns: number,
    depth: number,
    transposeA: 0 | 1,
    biases: number,
    flags: number,
  ): void;
  /** out[i][j] = the dot product of a's row i and b's row j. `depth`, a row's length, is a multiple of 4. */
  dotRows(out: number, a: number, b: number, aRows: number, bRows: number, depth: number, flags: 0 | typeof ADD): void;
}
