import type { Truth } from "./scores.ts";

/** What flagging every row that scores at least `threshold` would give. */
export interface OperatingPoint {
  readonly threshold: number;
  readonly recall: number;
  readonly falseAlarmRate: number;
  readonly precision: number;
}

/** What is flagged at each threshold: from the strictest, which flags nothing, down through every distinct score. */
interface Steps {
  readonly thresholds: Float64Array;
  readonly hits: Int32Array;
  readonly falseAlarms: Int32Array;
}

/** Both sides' scores ascend. */
function stepsThrough(positive: Float64Array, negative: Float64Array): Steps {
  const most = positive.length + negative.length + 1;
  const [thresholds, hits, falseAlarms] = [new Float64Array(most), new Int32Array(most), new Int32Array(most)];
  thresholds[0] = Number.POSITIVE_INFINITY;
  let count = 1;
  for (let [missed, passed] = [positive.length, negative.length]; missed + passed > 0; count++) {
    const threshold = Math.max(
      missed > 0 ? positive[missed - 1] : -Infinity,
      passed > 0 ? negative[passed - 1] : -Infinity,
    );
    while (missed > 0 && positive[missed - 1] === threshold) missed--;
    while (passed > 0 && negative[passed - 1] === threshold) passed--;
    thresholds[count] = threshold;
    hits[count] = positive.length - missed;
    falseAlarms[count] = negative.length - passed;
  }
  return { thresholds, hits: hits.subarray(0, count), falseAlarms: falseAlarms.subarray(0, count) };
}

/** How well a score puts positive rows above negative ones. Figures that need an absent side are NaN. */
export class Ranking {
  readonly positives: number;
  readonly negatives: number;
  private readonly steps: Steps;

  constructor(scores: ArrayLike<number>, isPositive: (row: number) => boolean) {
    const sides = new Float64Array(scores.length);
    let positives = 0;
    let firstNegative = scores.length;
    for (let row = 0; row < scores.length; row++) {
      if (Number.isNaN(scores[row])) throw new RangeError(`the score of row ${row} is not a number`);
      sides[isPositive(row) ? positives++ : --firstNegative] = scores[row];
    }
    this.positives = positives;
    this.negatives = scores.length - positives;
    // Sorting each side natively and merging is several times quicker than sorting row indices by a comparator.
    this.steps = stepsThrough(sides.subarray(0, positives).sort(), sides.subarray(positives).sort());
  }

  private point(step: number): OperatingPoint {
    const { thresholds, hits, falseAlarms } = this.steps;
    const flagged = hits[step] + falseAlarms[step];
    return {
      threshold: thresholds[step],
      recall: hits[step] / this.positives,
      falseAlarmRate: falseAlarms[step] / this.negatives,
      precision: flagged > 0 ? hits[step] / flagged : 1,
    };
  }

  /** The area under the ROC curve. */
  get rocArea(): number {
    const { hits, falseAlarms } = this.steps;
    let area = 0;
    for (let step = 1; step < hits.length; step++) {
      area += ((falseAlarms[step] - falseAlarms[step - 1]) * (hits[step] + hits[step - 1])) / 2;
    }
    return area / (this.positives * this.negatives);
  }

  /** DeLong's standard error of `rocArea`. */
  get rocAreaError(): number {
    const { hits, falseAlarms } = this.steps;
    const { positives, negatives, rocArea } = this;
    let [ofPositives, ofNegatives] = [0, 0];
    for (let step = 1; step < hits.length; step++) {
      const negativesBelow = 1 - (falseAlarms[step] + falseAlarms[step - 1]) / 2 / negatives;
      const positivesAbove = (hits[step] + hits[step - 1]) / 2 / positives;
      ofPositives += (hits[step] - hits[step - 1]) * (negativesBelow - rocArea) ** 2;
      ofNegatives += (falseAlarms[step] - falseAlarms[step - 1]) * (positivesAbove - rocArea) ** 2;
    }
    return Math.sqrt(ofPositives / (positives - 1) / positives + ofNegatives / (negatives - 1) / negatives);
  }

  /** The area under the precision-recall curve, summed in steps, since straight lines between its points flatter. */
  get averagePrecision(): number {
    const { hits, falseAlarms } = this.steps;
    let area = 0;
    for (let step = 1; step < hits.length; step++) {
      area += ((hits[step] - hits[step - 1]) * hits[step]) / (hits[step] + falseAlarms[step]);
    }
    return area / this.positives;
  }

  /** The lowest threshold that keeps the false-alarm rate at or under `rate`. */
  atFalseAlarmRate(rate: number): OperatingPoint {
    const lastAllowed = this.steps.falseAlarms.findLastIndex((count) => count / this.negatives <= rate);
    return this.point(Math.max(0, lastAllowed));
  }

  /** Points of the ROC and precision-recall curves, leaving out those within `resolution` of the one before. */
  curve(resolution = 0): OperatingPoint[] {
    const points = [this.point(0)];
    for (let step = 1; step < this.steps.hits.length; step++) {
      const point = this.point(step);
      const last = points[points.length - 1];
      // False alarms are measured against their own size, since the low rates are the ones that matter.
      const near =
        point.recall - last.recall < resolution &&
        point.falseAlarmRate - last.falseAlarmRate <= 10 * resolution * last.falseAlarmRate;
      if (!near || step === this.steps.hits.length - 1) points.push(point);
    }
    return points;
  }
}

/** One class against the rest, ranked by its probability. */
export function classRanking({ labels, classCount }: Truth, probabilities: Float32Array, index: number): Ranking {
  const scores = new Float32Array(labels.length);
  for (let row = 0; row < labels.length; row++) scores[row] = probabilities[row * classCount + index];
  return new Ranking(scores, (row) => labels[row] === index);
}

/** Attack against normal, ranked by one minus the probability of the normal class. */
export function attackRanking(
  { labels, classCount }: Truth,
  probabilities: Float32Array,
  normalClass: number,
): Ranking {
  const scores = new Float64Array(labels.length);
  for (let row = 0; row < labels.length; row++) scores[row] = 1 - probabilities[row * classCount + normalClass];
  return new Ranking(scores, (row) => labels[row] !== normalClass);
}
