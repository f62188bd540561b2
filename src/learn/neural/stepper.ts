import { type PoolOptions, WorkerPool } from "../../core/worker-pool.ts";
import type { Machine } from "../../model/neural/arena.ts";
import { LANE_BLOCK, runSteps } from "../../model/neural/tape.ts";
import { sharedArray } from "../../table/arrays.ts";
import { type Batch, createLoss, type Loss } from "./losses.ts";
import type { Job, Plan } from "./plan.ts";

const ADAM = { meanDecay: 0.9, squareDecay: 0.999, epsilon: 1e-8 };

// The orders tell every thread what this round's tasks are, and take each shard's loss.
const ACTION = 0;
const FIRST_ROW = 1;
const ROW_COUNT = 2;
const RATE = 3;
const EPSILON = 4;
const LOSSES = 5;

const SCORE = 0;
const DIFFERENTIATE = 1;
const UPDATE = 2;

/** What a helper thread needs to join in. */
export interface WorkerSetup {
  readonly job: Job;
  readonly memory: WebAssembly.Memory;
  readonly orders: Float64Array;
}

/** Runs batches through a network. A batch is a range of the plan's list of rows. */
export class Stepper {
  readonly pool: WorkerPool;
  private readonly orders: Float64Array;
  private readonly loss: Loss;
  private readonly batches: readonly Batch[];
  private steps = 0;

  constructor(
    private readonly job: Job,
    private readonly plan: Plan,
    private readonly machine: Machine,
    { orders, onNotice }: Partial<Pick<WorkerSetup, "orders">> & Pick<PoolOptions, "onNotice"> = {},
  ) {
    this.orders = orders ?? sharedArray(Float64Array, LOSSES + plan.shards.length);
    this.pool = new WorkerPool(this.perform, { evenTasks: true, onNotice });
    this.loss = createLoss(job.loss);
    const view = (at: number) => machine.floats.subarray(at / 4, at / 4 + job.blueprint.classes * plan.lanes);
    this.batches = plan.shards.map(({ network, gradients }) => ({
      scores: view(network.scores.address),
      gradient: view(gradients.outputAt),
      labels: new Int32Array(plan.lanes),
      weights: new Float32Array(plan.lanes),
    }));
  }

  workerSetup(): WorkerSetup {
    return { job: this.job, memory: this.machine.memory, orders: this.orders };
  }

  /** The batch's mean loss. */
  score(first: number, count: number): number {
    return this.runBatch(SCORE, first, count);
  }

  /** Takes one Adam step, and returns the batch's mean loss before it. */
  learn(first: number, count: number, rate: number): number {
    const loss = this.runBatch(DIFFERENTIATE, first, count);
    const correction = Math.sqrt(1 - ADAM.squareDecay ** ++this.steps);
    this.orders[ACTION] = UPDATE;
    this.orders[RATE] = (rate * correction) / (1 - ADAM.meanDecay ** this.steps);
    this.orders[EPSILON] = ADAM.epsilon * correction;
    this.pool.run(this.batches.length);
    return loss;
  }

  private runBatch(action: number, first: number, count: number): number {
    const { orders, batches } = this;
    orders[ACTION] = action;
    orders[FIRST_ROW] = first;
    orders[ROW_COUNT] = count;
    this.pool.run(batches.length);
    let loss = 0;
    for (let shard = 0; shard < batches.length; shard++) loss += orders[LOSSES + shard];
    return loss;
  }

  readonly perform = (task: number): void => {
    if (this.orders[ACTION] === UPDATE) this.updateSlice(task);
    else this.runShard(task);
  };

  private runShard(shard: number): void {
    const { orders, machine, plan } = this;
    const { network, gradients } = plan.shards[shard];
    const batch = this.batches[shard];
    const rowsAt = plan.listAt + 4 * (orders[FIRST_ROW] + shard * plan.lanes);
    machine.kernels.loadRows(network.input.address, plan.matrixAt, rowsAt, network.input.size, plan.lanes);
    this.loadTruth(batch, rowsAt, orders[ROW_COUNT] - shard * plan.lanes);
    runSteps(network.tape.forward, machine);
    machine.kernels.clear(gradients.outputAt, batch.gradient.length);
    orders[LOSSES + shard] = this.loss(batch);
    if (orders[ACTION] === DIFFERENTIATE) runSteps(gradients.steps, machine);
  }

  private loadTruth({ labels, weights }: Batch, rowsAt: number, usedLanes: number): void {
    const { floats, integers } = this.machine;
    const rows = rowsAt >>> 2;
    const share = 1 / this.orders[ROW_COUNT];
    for (let lane = 0; lane < labels.length; lane++) {
      const row = integers[rows + lane];
      labels[lane] = integers[(this.plan.labelsAt >>> 2) + row];
      weights[lane] = lane < usedLanes ? share * floats[(this.plan.rowWeightsAt >>> 2) + row] : 0;
    }
  }

  private updateSlice(slice: number): void {
    const { weightCount, weightsAt, meansAt, squaresAt, shards } = this.plan;
    const sliceLength = Math.ceil(weightCount / shards.length / LANE_BLOCK) * LANE_BLOCK;
    const count = Math.min(sliceLength, weightCount - slice * sliceLength);
    if (count <= 0) return;
    const offset = 4 * slice * sliceLength;
    const gradientsAt = shards[0].gradients.weightsAt;
    this.machine.kernels.adam(
      weightsAt + offset,
      meansAt + offset,
      squaresAt + offset,
      gradientsAt + offset,
      shards.length > 1 ? shards[1].gradients.weightsAt - gradientsAt : 0,
      shards.length,
      count,
      ADAM.meanDecay,
      ADAM.squareDecay,
      this.orders[RATE],
      this.orders[EPSILON],
    );
  }
}
