import { BUCKETS, wholeTiles } from "../../wasm/points.ts";
import type { PairProblem, Solver } from "./pair-problem.ts";
import { WORKING_ROWS } from "./svm-job.ts";

/** A working set is solved until the gap is this share of the whole problem's; going further is wasted. */
const SUBPROBLEM_GAP = 0.2;
const SUBPROBLEM_STEPS = 4 * WORKING_ROWS;

/** Kernel rows, of which the least recently used makes way. */
class RowCache {
  private readonly addresses = new Map<number, number>();
  private readonly capacity: number;
  private readonly problem: PairProblem;

  constructor(problem: PairProblem) {
    this.problem = problem;
    this.capacity = Math.floor(problem.space.cacheBytes / problem.size / 4);
  }

  /** The address of each row's kernel values. Those not yet held are computed together. */
  fetch(rows: readonly number[]): number[] {
    const { addresses } = this;
    const { job, space, kernels, size, list } = this.problem;
    const words = new Uint32Array(job.memory.buffer);
    const absent = rows.filter((row) => !this.touch(row));
    for (const [at, row] of absent.entries()) {
      const address = this.vacate();
      addresses.set(row, address);
      words[space.sublist / 4 + at] = list[row];
      words[space.outs / 4 + at] = address;
    }
    kernels.compareRows(space.sublist, absent.length, space.panel, size, job.width, job.gamma, space.outs);
    return rows.map((row) => addresses.get(row) as number);
  }

  /** Undefined unless the row's values are held. Looking does not count as a use. */
  peek(row: number): number | undefined {
    return this.addresses.get(row);
  }

  private touch(row: number): boolean {
    const address = this.addresses.get(row);
    if (address === undefined) return false;
    this.addresses.delete(row);
    this.addresses.set(row, address);
    return true;
  }

  private vacate(): number {
    const { addresses, problem } = this;
    if (addresses.size < this.capacity) return problem.space.cache + addresses.size * problem.size * 4;
    const [[oldest, address]] = addresses;
    addresses.delete(oldest);
    return address;
  }
}

/**
 * Optimises a few hundred rows at a time, on their own small kernel matrix. Only a row whose coefficient then moves
 * is compared with all the others.
 */
export class RadialSolver implements Solver {
  readonly roughTolerance = 0.1;
  readonly maxSteps: number;
  intercept = 0;
  private readonly problem: PairProblem;
  private readonly cache: RowCache;
  private readonly words: Uint32Array;
  private readonly floats: Float32Array;
  /** Rows of recent working sets that are between their limits, and so likely to move again. */
  private free: number[] = [];

  constructor(problem: PairProblem) {
    const { job, space, kernels, rows } = problem;
    this.problem = problem;
    this.maxSteps = 2000 + rows;
    this.cache = new RowCache(problem);
    this.words = new Uint32Array(job.memory.buffer);
    this.floats = new Float32Array(job.memory.buffer);
    kernels.packRows(space.list, rows, job.width, space.panel);
  }

  step(tolerance: number): boolean {
    const { space, kernels, size } = this.problem;
    kernels.pickViolators(space.problem, size, space.picks);
    const picks = this.floats.subarray(space.picks / 4, space.picks / 4 + 2 * BUCKETS);
    let [highest, lowest] = [-Infinity, Infinity];
    for (let at = 0; at < BUCKETS; at++) {
      highest = Math.max(highest, picks[at]);
      lowest = Math.min(lowest, -picks[BUCKETS + at]);
    }
    this.intercept = (highest + lowest) / 2;
    if (!(highest - lowest > tolerance)) return true;
    const working = new Set<number>();
    for (let at = 0; at < picks.length; at++) {
      const violation = at < BUCKETS ? picks[at] - lowest : picks[at] + highest;
      if (violation > 0) working.add(this.words[space.picks / 4 + 2 * BUCKETS + at]);
    }
    for (const row of this.free) if (working.size < WORKING_ROWS) working.add(row);
    const rows = [...working];
    this.solveRows(rows, Math.max(tolerance / 2, SUBPROBLEM_GAP * (highest - lowest)));
    this.adoptCoefficients(rows);
    return false;
  }

  decision(row: number): number {
    return this.problem.sign(row) - this.problem.values[row] + this.intercept;
  }

  solution(): Float32Array {
    const { values, size, rows } = this.problem;
    return values.slice(size, size + rows);
  }

  private solveRows(rows: readonly number[], tolerance: number): void {
    const { space, kernels, values, size } = this.problem;
    const { floats } = this;
    const stride = wholeTiles(rows.length);
    const subproblem = space.subproblem / 4;
    floats.fill(0, subproblem, subproblem + 4 * stride);
    for (let at = 0; at < rows.length; at++) {
      for (let line = 0; line < 4; line++) floats[subproblem + line * stride + at] = values[line * size + rows[at]];
    }
    this.computeLines(rows, this.copyHeldLines(rows, stride), stride);
    kernels.solveSubproblem(space.subproblem, stride, space.matrix, tolerance, SUBPROBLEM_STEPS, space.factors);
  }

  /** Fills the lines of the working set's matrix that the cache holds, and returns the numbers of the others. */
  private copyHeldLines(rows: readonly number[], stride: number): number[] {
    const { space, kernels } = this.problem;
    const absent: number[] = [];
    this.words.set(rows, space.sublist / 4);
    for (let line = 0; line < rows.length; line++) {
      const held = this.cache.peek(rows[line]);
      if (held === undefined) absent.push(line);
      else kernels.gatherFloats(held, space.sublist, rows.length, space.matrix + line * stride * 4, stride);
    }
    return absent;
  }

  private computeLines(rows: readonly number[], lines: readonly number[], stride: number): void {
    if (lines.length === 0) return;
    const { job, space, kernels, list } = this.problem;
    const { words } = this;
    for (let at = 0; at < rows.length; at++) words[space.sublist / 4 + at] = list[rows[at]];
    kernels.packRows(space.sublist, rows.length, job.width, space.subpanel);
    for (let at = 0; at < lines.length; at++) {
      words[space.sublist / 4 + at] = list[rows[lines[at]]];
      words[space.outs / 4 + at] = space.matrix + lines[at] * stride * 4;
    }
    kernels.compareRows(space.sublist, lines.length, space.subpanel, stride, job.width, job.gamma, space.outs);
  }

  private adoptCoefficients(rows: readonly number[]): void {
    const { space, kernels, values, size } = this.problem;
    const { words, floats } = this;
    const solved = space.subproblem / 4 + wholeTiles(rows.length);
    const moved: number[] = [];
    for (let at = 0; at < rows.length; at++) {
      const change = floats[solved + at] - values[size + rows[at]];
      if (change === 0) continue;
      values[size + rows[at]] = floats[solved + at];
      floats[space.factors / 4 + moved.length] = change;
      moved.push(rows[at]);
    }
    const addresses = this.cache.fetch(moved);
    while (addresses.length % 4 !== 0) floats[space.factors / 4 + addresses.push(addresses[0]) - 1] = 0;
    words.set(addresses, space.outs / 4);
    kernels.subtractRows(space.problem, size, space.outs, space.factors, addresses.length);
    const isFree = (row: number) =>
      values[size + row] > values[2 * size + row] && values[size + row] < values[3 * size + row];
    this.free = rows.filter(isFree);
  }
}
