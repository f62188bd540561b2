import { setImmediate } from "node:timers/promises";
import { Random } from "../../core/random.ts";
import { sampleRows } from "../../metrics/sample.ts";
import { scoreProbabilities } from "../../metrics/scores.ts";
import { holdoutSplit } from "../../metrics/splits.ts";
import { featureColumns } from "../../model/features.ts";
import type { Predictor } from "../../model/predictor.ts";
import { gather } from "../../table/arrays.ts";
import type { FitContext, TrainingSet } from "../learner.ts";
import { loadLearner } from "../learners.ts";
import { resolveSettings } from "../settings.ts";
import { keepingGroups, trainingColumns, trainingRows } from "../training-set.ts";

const VALIDATION_SHARE = 0.3;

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

  async scoreEach(subsets: readonly (readonly number[])[], task: string): Promise<SubsetScores[]> {
    const results: SubsetScores[] = [];
    for (const subset of subsets) {
      await setImmediate();
      this.context.signal?.throwIfAborted();
      results.push(await this.score(subset.toSorted((a, b) => a - b)));
      this.context.onProgress?.({ task, done: results.length, total: subsets.length });
    }
    return results;
  }

  private async score(features: readonly number[]): Promise<SubsetScores> {
    const predictor = await fitQuietly(this.learner, trainingColumns(this.training, features), this.context);
    const probabilities = predictor.predict(featureColumns(this.validation.features, features));
    const { accuracy, perClass, detection } = scoreProbabilities(this.validation, probabilities);
    const recalls = perClass.filter(({ rows }) => rows > 0).map(({ recall }) => recall);
    const recallSum = recalls.reduce((sum, recall) => sum + recall, 0);
    const informedness = recalls.length > 1 ? (recallSum - 1) / (recalls.length - 1) : recallSum;
    return { accuracy, informedness, missRate: detection?.missRate, falseAlarmRate: detection?.falseAlarmRate };
  }
}
