import type { Random } from "../../core/random.ts";
import type { PairProblem, Solver } from "./pair-problem.ts";

/** Descent judges each row alone, so it reaches the same accuracy at a far looser tolerance than the radial solver. */
const TOLERANCE_FACTOR = 100;
/** A step does about as much work as this many passes over every row. */
const PASSES_PER_STEP = 2;

/** Dual coordinate descent (Hsieh, Chang, Lin, Keerthi and Sundararajan, 2008), which sets settled rows aside. */
export class LinearSolver implements Solver {
  readonly roughTolerance = 0.002;
  readonly maxSteps = 100;
  private readonly problem: PairProblem;
  private readonly random: Random;
  private readonly order: Int32Array;
  private readonly plane: Float32Array;
  private readonly worst: Float32Array;

  constructor(problem: PairProblem, random: Random) {
    const { job, space, rows } = problem;
    this.problem = problem;
    this.random = random;
    this.order = new Int32Array(job.memory.buffer, space.order, rows);
    this.plane = new Float32Array(job.memory.buffer, space.plane, job.width + 1).fill(0);
    this.worst = new Float32Array(job.memory.buffer, space.picks, 1);
  }

  get intercept(): number {
    return this.plane[0];
  }

  step(tolerance: number): boolean {
    const { space, kernels, size, rows } = this.problem;
    const { order, worst } = this;
    for (let row = 0; row < rows; row++) order[row] = row;
    let active = rows;
    for (let visits = 0; visits < PASSES_PER_STEP * Math.max(rows, 10_000); visits += active + 1) {
      const bar = visits === 0 ? 1 : worst[0] / 4;
      this.random.shuffle(order.subarray(0, active));
      active = kernels.descend(space.problem, size, space.list, space.order, active, space.plane, bar, space.picks);
      if (worst[0] <= TOLERANCE_FACTOR * tolerance) return visits === 0;
    }
    return false;
  }

  decision(row: number): number {
    return this.problem.kernels.rowProduct(this.problem.list[row], this.problem.space.plane);
  }

  solution(): Float32Array {
    return this.plane.slice(1);
  }
}
