import { pacer } from "../core/pacer.ts";
import type { RunOptions } from "../core/run-options.ts";
import { runInWorker, threadCount } from "../core/workers.ts";
import { sharedArray } from "../table/arrays.ts";
import { featureRange } from "./features.ts";
import type { Features, Predictor } from "./predictor.ts";
import { storePredictor } from "./stored-predictor.ts";

/** Steps grow until they take about this long: trees are quickest on many rows at once. */
const STEP_MS = 100;
const FIRST_STEP_ROWS = 512;
const MOST_GROWTH = 64;
const MOST_STEP_ROWS = 2 ** 18;
/** With less than this left to do, a helper would hardly have restored the model by the end. */
const SHARED_FROM_MS = 400;

/** Rows that several threads predict together. */
export interface PredictionJob {
  readonly features: Features;
  readonly classCount: number;
  readonly probabilities: Float32Array;
  /** The number of rows that have been claimed, and that are done. */
  readonly claimed: Int32Array;
  readonly done: Int32Array;
}

/** Claims and predicts rows until none is left. After each step it yields the milliseconds that a row took. */
export function* predictSteps(predictor: Predictor, job: PredictionJob): Generator<number> {
  const { features, classCount, probabilities, claimed, done } = job;
  for (let size = FIRST_STEP_ROWS; ; ) {
    const first = Atomics.add(claimed, 0, size);
    if (first >= features.rows) return;
    const [part, start] = [featureRange(features, first, first + size), performance.now()];
    probabilities.set(predictor.predict(part), first * classCount);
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

/** What `predictor.predict` gives, with progress, a chance to stop and, if it is slow, other threads. */
export async function predictInSteps(
  predictor: Predictor,
  features: Features,
  classCount: number,
  options: RunOptions,
): Promise<Float32Array> {
  const total = features.rows;
  const probabilities = sharedArray(Float32Array, total * classCount);
  const [claimed, done] = [sharedArray(Int32Array, 1), sharedArray(Int32Array, 1)];
  const job = { features, classCount, probabilities, claimed, done };
  const pace = pacer(options.signal);
  let helpers: Promise<unknown>[] | undefined;
  try {
    for (const rowMs of predictSteps(predictor, job)) {
      // The first step also loads the model, so its pace says little.
      const warm = done[0] > FIRST_STEP_ROWS || rowMs * FIRST_STEP_ROWS > SHARED_FROM_MS;
      if (warm && rowMs * (total - done[0]) > SHARED_FROM_MS) helpers ??= hireHelpers(predictor, job, options);
      if (helpers) options.onProgress?.({ task: "Predicting", done: done[0], total });
      await pace();
    }
  } finally {
    Atomics.store(claimed, 0, total);
  }
  const failures = Atomics.load(done, 0) < total ? await Promise.all(helpers ?? []) : [];
  if (Atomics.load(done, 0) < total) throw failures.find(Boolean);
  return probabilities;
}
