import { setImmediate } from "node:timers/promises";
import { Random } from "../../core/random.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { runInWorker, threadCount } from "../../core/workers.ts";
import { sampleRows } from "../../metrics/sample.ts";
import { scoreProbabilities } from "../../metrics/scores.ts";
import { holdoutSplit } from "../../metrics/splits.ts";
import { featureColumns } from "../../model/features.ts";
import type { Predictor } from "../../model/predictor.ts";
import { gather, sharedArray } from "../../table/arrays.ts";
import type { FitContext, TrainingSet } from "../learner.ts";
import { loadLearner } from "../learners.ts";
import { resolveSettings } from "../settings.ts";
import { keepingGroups, trainingColumns, trainingRows } from "../training-set.ts";

const VALIDATION_SHARE = 0.3;
const TRIALS_PER_THREAD = 4;

/** How a learner did on the validation rows with some of the features. */
export interface SubsetScores {
  readonly accuracy: number;
  /** Mean recall, scaled so that guessing gives 0. With two classes it is the detection rate less the false-alarm rate. */
  readonly informedness: number;
  /** Absent when no class means "no attack". */
  readonly missRate?: number;
  readonly falseAlarmRate?: number;
}

/** Fits a learner with its default settings, without passing on what it would say about each of many fits. */
export async function fitQuietly(name: string, data: TrainingSet, context: FitContext): Promise<Predictor> {
  const learner = await loadLearner(name);
  const { seed, signal, threads } = context;
  return learner.fit(data, resolveSettings(learner), { seed, signal, threads });
}

/** Subsets that several threads try between them. */
interface TrialJob {
  readonly training: TrainingSet;
  readonly validation: TrainingSet;
  readonly learner: string;
  readonly subsets: readonly (readonly number[])[];
  readonly seed: number;
  /** The number of subsets that have been claimed, and that are done. */
  readonly claimed: Int32Array;
  readonly done: Int32Array;
}

type Scored = [subset: number, scores: SubsetScores];

async function score(job: TrialJob, features: readonly number[], options: RunOptions): Promise<SubsetScores> {
  const { training, validation, learner, seed } = job;
  const predictor = await fitQuietly(learner, trainingColumns(training, features), { ...options, seed });
  const probabilities = predictor.predict(featureColumns(validation.features, features));
  const { accuracy, perClass, detection } = scoreProbabilities(validation, probabilities);
  const recalls = perClass.filter(({ rows }) => rows > 0).map(({ recall }) => recall);
  const recallSum = recalls.reduce((sum, recall) => sum + recall, 0);
  const informedness = recalls.length > 1 ? (recallSum - 1) / (recalls.length - 1) : recallSum;
  return { accuracy, informedness, missRate: detection?.missRate, falseAlarmRate: detection?.falseAlarmRate };
}

/** Claims subsets until none is left, from the end, so that no thread is left alone with one of the largest. */
export async function scoreClaimed(job: TrialJob, options: RunOptions = { threads: 1 }): Promise<Scored[]> {
  const scored: Scored[] = [];
  for (;;) {
    await setImmediate();
    options.signal?.throwIfAborted();
    const at = job.subsets.length - 1 - Atomics.add(job.claimed, 0, 1);
    if (at < 0) return scored;
    const features = job.subsets[at].toSorted((a, b) => a - b);
    scored.push([at, await score(job, features, options)]);
    const done = Atomics.add(job.done, 0, 1) + 1;
    options.onProgress?.({ task: "Trying subsets", done });
  }
}

/** Compares subsets of features on one split of the training rows. */
export class Trials {
  readonly training: TrainingSet;
  private readonly validation: TrainingSet;
  private readonly learner: string;
  private readonly context: FitContext;

  constructor(data: TrainingSet, learner: string, rows: number, context: FitContext) {
    const { seed } = context;
    const { train, test } = holdoutSplit(data, VALIDATION_SHARE, keepingGroups(data, { seed }));
    const random = new Random(seed);
    const sampleOf = (part: Int32Array): TrainingSet => {
      const truth = { ...data, labels: gather(data.labels, part) };
      return trainingRows(data, gather(part, sampleRows(truth, rows, random)));
    };
    // A handful of rows cannot be split, and is then scored on itself.
    this.training = sampleOf(train.length > 0 ? train : test);
    this.validation = test.length > 0 ? sampleOf(test) : this.training;
    this.learner = learner;
    this.context = context;
  }

  /** Many trials go one to a thread, which leaves less to wait for than sharing each fit and prediction. */
  async scoreEach(subsets: readonly (readonly number[])[], task: string): Promise<SubsetScores[]> {
    const { training, validation, learner, context } = this;
    const total = subsets.length;
    const helperCount = total >= TRIALS_PER_THREAD * threadCount(context) ? threadCount(context) - 1 : 0;
    const [claimed, done] = [sharedArray(Int32Array, 1), sharedArray(Int32Array, 1)];
    const job: TrialJob = { training, validation, learner, subsets, seed: context.seed, claimed, done };
    const help = () => runInWorker<Scored[]>("trials", "scoreClaimed", job);
    const helped = Promise.all(Array.from({ length: helperCount }, help));
    // A helper that starts too late to claim a trial is never waited for.
    helped.catch(() => {});
    try {
      const scored = await scoreClaimed(job, {
        signal: context.signal,
        threads: helperCount > 0 ? 1 : context.threads,
        onProgress: ({ done }) => context.onProgress?.({ task, done, total }),
      });
      if (scored.length < total) scored.push(...(await helped).flat());
      context.onProgress?.({ task, done: total, total });
      return scored.sort(([a], [b]) => a - b).map(([, scores]) => scores);
    } finally {
      Atomics.store(claimed, 0, total);
    }
  }
}
