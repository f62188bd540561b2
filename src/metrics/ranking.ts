import type { Truth } from "./scores.ts";

/** What flagging every row that scores at least `threshold` would give. */
export interface OperatingPoint {
  readonly threshold: number;
  readonly recall: number;
  readonly falseAlarmRate: number;
  readonly precision: number;
}

/** How well a score puts positive rows above negative ones. Figures that need an absent side are NaN. */
export class Ranking {
  readonly positives: number;
  readonly negatives: number;
  /** From the strictest threshold, which flags nothing, down through every distinct score. */
  private readonly thresholds = [Number.POSITIVE_INFINITY];
  private readonly hits = [0];
  private readonly falseAlarms = [0];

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
    this.merge(sides.subarray(0, positives).sort().reverse(), sides.subarray(positives).sort().reverse());
  }

  private merge(positive: Float64Array, negative: Float64Array): void {
    let hits = 0;
    let falseAlarms = 0;
    while (hits < positive.length || falseAlarms < negative.length) {
      const threshold = Math.max(positive[hits] ?? -Infinity, negative[falseAlarms] ?? -Infinity);
      while (positive[hits] === threshold) hits++;
      while (negative[falseAlarms] === threshold) falseAlarms++;
      this.thresholds.push(threshold);
      this.hits.push(hits);
      this.falseAlarms.push(falseAlarms);
    }
  }

  private point(step: number): OperatingPoint {
    const flagged = this.hits[step] + this.falseAlarms[step];
    return {
      threshold: this.thresholds[step],
      recall: this.hits[step] / this.positives,
      falseAlarmRate: this.falseAlarms[step] / this.negatives,
      precision: flagged > 0 ? this.hits[step] / flagged : 1,
    };
  }

  /** The area under the ROC curve. */
  get rocArea(): number {
    const { hits, falseAlarms } = this;
    let area = 0;
    for (let step = 1; step < hits.length; step++) {
      area += ((falseAlarms[step] - falseAlarms[step - 1]) * (hits[step] + hits[step - 1])) / 2;
    }
    return area / (this.positives * this.negatives);
  }

  /** The area under the precision-recall curve, summed in steps, since straight lines between its points flatter. */
  get averagePrecision(): number {
    const { hits, falseAlarms } = this;
    let area = 0;
    for (let step = 1; step < hits.length; step++) {
      area += ((hits[step] - hits[step - 1]) * hits[step]) / (hits[step] + falseAlarms[step]);
    }
    return area / this.positives;
  }

  /** The lowest threshold that keeps the false-alarm rate at or under `rate`. */
  atFalseAlarmRate(rate: number): OperatingPoint {
    const lastAllowed = this.falseAlarms.findLastIndex((count) => count / this.negatives <= rate);
    return this.point(Math.max(0, lastAllowed));
  }

  /** Points of the ROC and precision-recall curves, leaving out those within `resolution` of the one before. */
  curve(resolution = 0): OperatingPoint[] {
    const points = [this.point(0)];
    for (let step = 1; step < this.hits.length; step++) {
      const point = this.point(step);
      const last = points[points.length - 1];
      // False alarms are measured against their own size, since the low rates are the ones that matter.
      const near =
        point.recall - last.recall < resolution &&
        point.falseAlarmRate - last.falseAlarmRate <= 10 * resolution * last.falseAlarmRate;
      if (!near || step === this.hits.length - 1) points.push(point);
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
