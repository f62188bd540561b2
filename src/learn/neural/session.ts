import { setImmediate } from "node:timers/promises";
import type { Random } from "../../core/random.ts";
import { threadCount } from "../../core/workers.ts";
import type { Machine } from "../../model/neural/arena.ts";
import { clampShare } from "../../model/neural/operations.ts";
import type { Scaler } from "../../model/scaler.ts";
import type { FitContext, TrainingSet } from "../learner.ts";
import { type Job, type Plan, planTraining } from "./plan.ts";
import { Stepper } from "./stepper.ts";

/** How long training may hold the event loop, which starts threads and delivers a request to stop. */
const TURN_MS = 5;
/** Rows, over all epochs, below which training ends before another thread would have started. */
const LEAST_SHARED_ROWS = 10_000;

export interface SessionRows {
  readonly training: Int32Array;
  /** The rows that `monitoredLoss` scores. */
  readonly monitored: Int32Array;
}

/** One network with its rows in memory, and the threads that train it. Its weights start at 0. */
export class Session {
  readonly weights: Float32Array;
  private readonly job: Job;
  private readonly plan: Plan;
  private readonly machine: Machine;
  private readonly stepper: Stepper;
  private readonly trainingOrder: Int32Array;
  private turnEnd = 0;

  constructor(
    data: TrainingSet,
    scaler: Scaler,
    { training, monitored }: SessionRows,
    design: Pick<Job, "blueprint" | "loss" | "batch">,
    private readonly context: FitContext,
  ) {
    const { rows } = data.features;
    const batch = Math.min(design.batch, training.length);
    this.job = { ...design, batch, rows, listed: training.length + monitored.length };
    this.plan = planTraining(this.job);
    this.machine = this.plan.arena.createMachine();
    this.stepper = new Stepper(this.job, this.plan, this.machine, { onNotice: context.onNotice });
    const { floats, integers } = this.machine;
    const { weightsAt, weightCount, matrixAt, labelsAt, rowWeightsAt, listAt } = this.plan;
    scaler.transform(data.features, { into: floats.subarray(matrixAt / 4) });
    integers.set(data.labels, labelsAt / 4);
    floats.set(weightsAveragingOne(data), rowWeightsAt / 4);
    integers.set(training, listAt / 4);
    integers.set(monitored, listAt / 4 + training.length);
    this.trainingOrder = integers.subarray(listAt / 4, listAt / 4 + training.length);
    this.weights = floats.subarray(weightsAt / 4, weightsAt / 4 + weightCount);
  }

  /** Call `close` afterwards. */
  inviteHelpers(epochs: number): void {
    if (epochs * this.trainingOrder.length < LEAST_SHARED_ROWS) return;
    for (let helper = 1; helper < Math.min(threadCount(this.context), this.plan.shards.length); helper++) {
      this.stepper.pool.addWorker("neural", "helpTraining", this.stepper.workerSetup());
    }
  }

  close(): Promise<void> {
    return this.stepper.pool.close();
  }

  randomiseWeights(random: Random): void {
    for (const { address, size, centre, spread } of this.plan.shards[0].network.tape.weights) {
      for (let at = address / 4; at < address / 4 + size; at++) {
        this.machine.floats[at] = centre + spread * (2 * random.float() - 1);
      }
    }
  }

  fusionRate(): number | undefined {
    const rate = this.plan.shards[0].network.fusionRate;
    return rate && clampShare(this.machine.floats[rate.address / 4]);
  }

  /** Returns the mean loss. `rateAt` and `onTurn` are given the share of the epoch that is done. */
  trainEpoch(random: Random, rateAt: (done: number) => number, onTurn: (done: number) => void): Promise<number> {
    const { length } = random.shuffle(this.trainingOrder);
    return this.meanLoss(0, length, (first, count) => this.stepper.learn(first, count, rateAt(first / length)), onTurn);
  }

  monitoredLoss(): Promise<number> {
    return this.meanLoss(this.trainingOrder.length, this.job.listed, (first, count) =>
      this.stepper.score(first, count),
    );
  }

  private async meanLoss(
    start: number,
    end: number,
    run: (first: number, count: number) => number,
    onTurn?: (done: number) => void,
  ): Promise<number> {
    let total = 0;
    for (let first = start; first < end && !Number.isNaN(total); first += this.job.batch) {
      if (performance.now() > this.turnEnd) {
        onTurn?.((first - start) / (end - start));
        await setImmediate();
        this.turnEnd = performance.now() + TURN_MS;
      }
      this.context.signal?.throwIfAborted();
      const count = Math.min(this.job.batch, end - first);
      total += count * run(first, count);
    }
    return total / (end - start);
  }
}

function weightsAveragingOne({ weights, labels }: TrainingSet): Float32Array {
  if (!weights) return new Float32Array(labels.length).fill(1);
  const mean = weights.reduce((sum, weight) => sum + weight, 0) / weights.length;
  return weights.map((weight) => weight / mean);
}
