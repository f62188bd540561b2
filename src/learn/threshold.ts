import { InputError } from "../core/errors.ts";
import { formatCount } from "../core/format-count.ts";
import { deriveSeed } from "../core/random.ts";
import type { RunOptions } from "../core/run-options.ts";
import { rowsToShow } from "../metrics/intervals.ts";
import { holdoutSplit, rowsUnlike } from "../metrics/splits.ts";
import { featureRows } from "../model/features.ts";
import type { Threshold } from "../model/model.ts";
import { attackScores } from "../model/predict.ts";
import { predictInSteps } from "../model/predict-in-steps.ts";
import type { Features, Predictor } from "../model/predictor.ts";
import { countCodes, rowIndices } from "../table/arrays.ts";
import type { TrainingSet } from "./learner.ts";
import { keepingGroups, trainingRows } from "./training-set.ts";

/** Of the normal rows, as many are held out as would give `WANTED_ALARMS`, within these shares. */
const [LEAST_SHARE, MOST_SHARE, WANTED_ALARMS] = [0.2, 0.5, 30];
const HOLDOUT_STREAM = 0x7e5;
/** Scores this near are one score, summed in another order; and another runtime's stay within `MARGIN` of Weir's. */
const [ROUNDING, MARGIN] = [1e-6, 1e-5];

export interface ThresholdRows {
  readonly training: TrainingSet;
  /** Normal rows that the learner does not see. */
  readonly validation: Features;
}

/** Sets normal rows aside, with all their copies. A false-alarm rate does not depend on attack rows, so those all train. */
export function holdOutNormalRows(data: TrainingSet, rate: number, seed: number): ThresholdRows {
  const { labels, normalClass } = data;
  if (!(rate > 0 && rate < 1)) throw new InputError("a false-alarm rate must lie between 0 and 1, such as 0.01");
  if (normalClass === undefined) throw new InputError("--false-alarm-rate needs a normal class; name it with --normal");
  const normals = countCodes(labels, data.classCount)[normalClass];
  const share = Math.max(LEAST_SHARE, Math.min(MOST_SHARE, WANTED_ALARMS / rate / normals));
  const { test } = holdoutSplit(data, share, keepingGroups(data, { seed: deriveSeed(seed, HOLDOUT_STREAM) }));
  const held = test.filter((row) => labels[row] === normalClass);
  if (held.length < rowsToShow(rate) || held.length === normals) {
    const needed = formatCount(Math.ceil(rowsToShow(rate) / MOST_SHARE));
    throw new InputError(
      `a false-alarm rate of ${rate} takes about ${needed} normal rows that are not copies of each other, and training ` +
        `has ${formatCount(normals)} in all; add rows, or ask for a higher rate`,
    );
  }
  const all = rowIndices(labels.length);
  return { training: trainingRows(data, rowsUnlike(all, held, all)), validation: featureRows(data.features, held) };
}

/** Many rows share each of a forest's scores, so a threshold right on one would leave their class to rounding. */
function clearOfTies(score: number, sorted: Float32Array): number {
  const next = sorted.find((other) => other > score + ROUNDING) ?? 1;
  return next - score > 2 * MARGIN ? Math.fround(score + MARGIN) : score;
}

/** The attack score that a new normal row passes with a chance of at most `rate`, if it is like the validation rows. */
export async function fitThreshold(
  predictor: Predictor,
  { training: { classCount, normalClass = 0 }, validation }: ThresholdRows,
  rate: number,
  options: RunOptions,
): Promise<Threshold> {
  const probabilities = await predictInSteps(predictor, validation, classCount, options);
  const scores = attackScores(probabilities, classCount, normalClass).sort();
  const attackScore = clearOfTies(scores[validation.rows - Math.floor(rate * (validation.rows + 1))], scores);
  if (attackScore >= 1) {
    throw new InputError(
      `the model is certain that over ${rate} of the held-out normal rows are attacks, so no threshold gives that ` +
        "false-alarm rate; ask for a higher one, or use another learner",
    );
  }
  return { attackScore, falseAlarmRate: rate, validationRows: validation.rows };
}
