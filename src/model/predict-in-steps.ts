import { pacer } from "../core/pacer.ts";
import type { RunOptions } from "../core/run-options.ts";
import { runInWorker, threadCount } from "../core/workers.ts";
import { sharedArray } from "../table/arrays.ts";
import { featureRange } from "./features.ts";
import type { Explainer, Features, Predictor } from "./predictor.ts";
import { sampledShapley } from "./sampled-shapley.ts";
import { storePredictor } from "./stored-predictor.ts";

/** Steps grow until they take about this long: trees are quickest on many rows at once. */
const STEP_MS = 100;
const FIRST_STEP_ROWS = 512;
const MOST_GROWTH = 64;
const MOST_STEP_ROWS = 2 ** 18;
/** With less than this left to do, a helper would hardly have restored the model by the end. */
const SHARED_FROM_MS = 400;

/** Asks for one class's contributions in place of the probabilities. */
export interface Explaining {
  readonly classIndex: number;
  readonly orders: number;
}

/** Rows that several threads predict, or explain, together. */
export interface PredictionJob {
  readonly features: Features;
  readonly classCount: number;
  readonly explaining?: Explaining;
  /** Row after row. */
  readonly results: Float32Array;
  /** The number of rows that have been claimed, and that are done. */
  readonly claimed: Int32Array;
  readonly done: Int32Array;
}

export function explainerOf(predictor: Predictor, classCount: number, orders: number): Explainer {
  const own = predictor.explainer?.((part) => explainerOf(part, classCount, orders));
  return own ?? sampledShapley(predictor, classCount, orders);
}

const firstStepRows = ({ explaining }: PredictionJob): number => (explaining ? 1 : FIRST_STEP_ROWS);

/** Claims and predicts rows until none is left. After each step it yields the milliseconds that a row took. */
export function* predictSteps(predictor: Predictor, job: PredictionJob): Generator<number> {
  const { features, classCount, explaining, results, claimed, done } = job;
  const compute = (part: Features): Float32Array =>
    explaining
      ? explainerOf(predictor, classCount, explaining.orders).explain(part, explaining.classIndex)
      : predictor.predict(part);
  for (let size = firstStepRows(job); ; ) {
    const first = Atomics.add(claimed, 0, size);
    if (first >= features.rows) return;
    const [part, start] = [featureRange(features, first, first + size), performance.now()];
    results.set(compute(part), first * (results.length / features.rows));
    Atomics.add(done, 0, part.rows);
    const rowMs = (performance.now() - start) / part.rows;
    size = Math.ceil(Math.min(STEP_MS / rowMs, size * MOST_GROWTH, MOST_STEP_ROWS));
    yield rowMs;
  }
}

function hireHelpers(predictor: Predictor, job: PredictionJob, options: RunOptions): Promise<unknown>[] {
  const call = { job, stored: storePredictor(predictor) };
  // A helper cannot restore a caller's own kind of predictor, and then leaves all rows to this thread.
  const help = () => runInWorker("predict", "help", call).catch((error: unknown) => error);
  return Array.from({ length: threadCount(options) - 1 }, help);
}

async function runInSteps(
  predictor: Predictor,
  work: Pick<PredictionJob, "features" | "classCount" | "explaining">,
  options: RunOptions,
): Promise<Float32Array> {
  const { features, classCount, explaining } = work;
  const total = features.rows;
  const results = sharedArray(Float32Array, total * (explaining ? features.columns.length + 1 : classCount));
  const [claimed, done] = [sharedArray(Int32Array, 1), sharedArray(Int32Array, 1)];
  const job = { ...work, results, claimed, done };
  const task = explaining ? "Explaining" : "Predicting";
  const pace = pacer(options.signal);
  let helpers: Promise<unknown>[] | undefined;
  try {
    for (const rowMs of predictSteps(predictor, job)) {
      // The first step also loads the model, so its pace says little.
      const warm = done[0] > firstStepRows(job) || rowMs * firstStepRows(job) > SHARED_FROM_MS;
      if (warm && rowMs * (total - done[0]) > SHARED_FROM_MS) helpers ??= hireHelpers(predictor, job, options);
      if (helpers) options.onProgress?.({ task, done: done[0], total });
      await pace();
    }
  } finally {
    Atomics.store(claimed, 0, total);
  }
  const failures = Atomics.load(done, 0) < total ? await Promise.all(helpers ?? []) : [];
  if (Atomics.load(done, 0) < total) throw failures.find(Boolean);
  return results;
}

/** What `predictor.predict` gives, with progress, a chance to stop and, if it is slow, other threads. */
export function predictInSteps(predictor: Predictor, features: Features, classCount: number, options: RunOptions) {
  return runInSteps(predictor, { features, classCount }, options);
}

/** Likewise for what its explainer gives. */
export function explainInSteps(
  predictor: Predictor,
  features: Features,
  classCount: number,
  explaining: Explaining,
  options: RunOptions,
): Promise<Float32Array> {
  return runInSteps(predictor, { features, classCount, explaining }, options);
}
