import { type PointKernels, wholeTiles } from "../../wasm/points.ts";
import type { SvmJob, Workspace } from "./svm-job.ts";

/** Keeps a heavily repeated row's limit within what 32-bit floats can step through. */
const LARGEST_LIMIT = 1e9;

export interface Solver {
  /** Moves towards the optimum for the problem's present limits. Returns true once there. */
  step(tolerance: number): boolean;
  /** Good enough for the fit that calibrates. */
  readonly roughTolerance: number;
  /** How many steps are worth taking. */
  readonly maxSteps: number;
  /** A row's decision value. */
  decision(row: number): number;
  readonly intercept: number;
  /** A coefficient for each row, or for a linear machine a weight for each column. */
  solution(): Float32Array;
}

/** The dual problem of one pair of classes. The first class's rows come first and have the sign +1. */
export class PairProblem {
  readonly job: SvmJob;
  readonly space: Workspace;
  readonly kernels: PointKernels;
  readonly rows: number;
  readonly positives: number;
  /** `rows`, rounded up to whole tiles. */
  readonly size: number;
  readonly weights: Float32Array;
  readonly list: Uint32Array;
  /** Residuals, coefficients, lower limits and upper limits, each of `size`. */
  readonly values: Float32Array;

  constructor(job: SvmJob, space: Workspace, kernels: PointKernels, pair: number) {
    const { buffer } = job.memory;
    const [first, second] = job.pairs[pair];
    this.job = job;
    this.space = space;
    this.kernels = kernels;
    this.positives = job.sizes[first];
    this.rows = this.positives + job.sizes[second];
    this.size = wholeTiles(this.rows);
    this.weights = new Float32Array(this.rows);
    this.list = new Uint32Array(buffer, space.list, this.rows);
    this.values = new Float32Array(buffer, space.problem, 4 * this.size);
    this.values.fill(0).fill(1, 0, this.positives).fill(-1, this.positives, this.rows);
    this.addClass(first, 0);
    this.addClass(second, this.positives);
  }

  sign(row: number): number {
    return row < this.positives ? 1 : -1;
  }

  /** Lets a row's coefficient leave 0. Until then the row has no say. */
  admit(row: number): void {
    const limit = Math.min(LARGEST_LIMIT, this.job.c * this.weights[row]);
    this.values[(row < this.positives ? 3 : 2) * this.size + row] = this.sign(row) * limit;
  }

  private addClass(index: number, at: number): void {
    const { sizes, weights, memory, list } = this.job;
    const start = sizes.subarray(0, index).reduce((sum, size) => sum + size, 0);
    this.weights.set(weights.subarray(start, start + sizes[index]), at);
    this.list.set(new Uint32Array(memory.buffer, list + start * 4, sizes[index]), at);
  }
}
