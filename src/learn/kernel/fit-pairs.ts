import { deriveSeed, Random } from "../../core/random.ts";
import { loadKernel } from "../../wasm/load.ts";
import type { PointKernels } from "../../wasm/points.ts";
import { LinearSolver } from "./linear-solver.ts";
import { PairProblem, type Solver } from "./pair-problem.ts";
import { RadialSolver } from "./radial-solver.ts";
import { fitSigmoid, type Sigmoid } from "./sigmoid.ts";
import type { SvmJob } from "./svm-job.ts";

/** Every fifth row of a class is held out to calibrate, so a class of fewer than five gives up none. */
const HELD_OUT_EVERY = 5;
/** A row that weighs this many times its class's mean, such as a flood's one repeated flow, is never held out. */
const HEAVY_ROW = 20;

export interface PairFit extends Sigmoid {
  readonly pair: number;
  readonly solution: Float32Array;
  readonly intercept: number;
  readonly converged: boolean;
}

async function solve(job: SvmJob, solver: Solver, tolerance: number, pace?: () => Promise<void>): Promise<boolean> {
  for (let step = 0; step < solver.maxSteps && !Atomics.load(job.stopped, 0); step++) {
    if (solver.step(tolerance)) return true;
    if (pace) await pace();
  }
  return false;
}

/** Admits one class's rows but those that it returns. One heavy row, misjudged in its absence, would decide the sigmoid. */
function holdOut(problem: PairProblem, start: number, end: number): number[] {
  const weights = problem.weights.subarray(start, end);
  const heavy = (HEAVY_ROW * weights.reduce((sum, weight) => sum + weight, 0)) / weights.length;
  const held: number[] = [];
  for (const [place, weight] of weights.entries()) {
    if ((place + 1) % HELD_OUT_EVERY === 0 && weight < heavy) held.push(start + place);
    else problem.admit(start + place);
  }
  return held;
}

/** Fits without the held-out rows, calibrates on them, and goes on from there with every row. */
async function fitPair(problem: PairProblem, pair: number, pace?: () => Promise<void>): Promise<PairFit> {
  const { job } = problem;
  const random = new Random(deriveSeed(job.seed, pair));
  const solver = job.gamma > 0 ? new RadialSolver(problem) : new LinearSolver(problem, random);
  const held = [...holdOut(problem, 0, problem.positives), ...holdOut(problem, problem.positives, problem.rows)];
  await solve(job, solver, Math.max(solver.roughTolerance, job.tolerance), pace);
  const sigmoid = fitSigmoid(
    held.map((row) => ({
      decision: solver.decision(row),
      positive: row < problem.positives,
      weight: problem.weights[row],
    })),
  );
  for (const row of held) problem.admit(row);
  const converged = await solve(job, solver, job.tolerance, pace);
  return { pair, ...sigmoid, solution: solver.solution(), intercept: solver.intercept, converged };
}

/** Fits pairs of classes until none is left unclaimed. */
export async function fitPairs(job: SvmJob, thread: number, pace?: () => Promise<void>): Promise<PairFit[]> {
  const kernels = loadKernel<PointKernels>("points", job.memory);
  const fits: PairFit[] = [];
  for (;;) {
    const next = Atomics.add(job.claimed, 0, 1);
    if (next >= job.queue.length || Atomics.load(job.stopped, 0)) return fits;
    const pair = job.queue[next];
    fits.push(await fitPair(new PairProblem(job, job.workspaces[thread], kernels, pair), pair, pace));
  }
}
