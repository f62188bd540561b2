import { featureRange } from "../features.ts";
import type { Features, Predictor, Stored } from "../predictor.ts";
import type { Scaler } from "../scaler.ts";
import type { Expansion } from "./expansion.ts";

const BLOCK_ROWS = 256;
const LARGEST_LOG_ODDS = 30;

/** A decision value for each pair of classes, in the order of `classPairs`, positive for the first of the two. */
export interface PairDecisions {
  forEachRow(features: Features, visit: (row: number, decisions: Float64Array) => void): void;
  store(): Stored;
}

export function classPairs(count: number): [number, number][] {
  const pairs: [number, number][] = [];
  for (let first = 0; first < count; first++) {
    for (let second = first + 1; second < count; second++) pairs.push([first, second]);
  }
  return pairs;
}

/** Support vectors are kept once, by class. Each has an output for each of the other classes. */
export function outputAgainst(own: number, other: number): number {
  return other < own ? other : other - 1;
}

export function radialDecisions(expansion: Expansion): PairDecisions {
  const classes = expansion.parts.segments.length;
  const decisions = new Float64Array((classes * (classes - 1)) / 2);
  return {
    forEachRow: (features, visit) =>
      expansion.forEachRow(features, (row, sums, at, step) => {
        for (let first = 0, pair = 0; first < classes; first++) {
          for (let second = first + 1; second < classes; second++) {
            const own = sums[at + first * step + outputAgainst(first, second)];
            decisions[pair++] = own + sums[at + second * step + outputAgainst(second, first)];
          }
        }
        visit(row, decisions);
      }),
    store: () => ({ expansion: expansion.store() }),
  };
}

export function dot(plane: Float32Array, values: Float32Array, start = 0): number {
  let sum = 0;
  for (let column = 0; column < plane.length; column++) sum += plane[column] * values[start + column];
  return sum;
}

export function linearDecisions(scaler: Scaler, planes: readonly Float32Array[]): PairDecisions {
  const decisions = new Float64Array(planes.length);
  return {
    forEachRow(features, visit) {
      const into = new Float32Array(BLOCK_ROWS * scaler.width);
      for (let row = 0; row < features.rows; row++) {
        if (row % BLOCK_ROWS === 0) scaler.transform(featureRange(features, row, row + BLOCK_ROWS), { into });
        const start = (row % BLOCK_ROWS) * scaler.width;
        for (let pair = 0; pair < planes.length; pair++) decisions[pair] = dot(planes[pair], into, start);
        visit(row, decisions);
      }
    },
    store: () => ({ scaler: scaler.store(), planes }),
  };
}

export interface SvmParts {
  /** The classes that had rows. Pairs refer to places in this list. */
  readonly classes: Int32Array;
  readonly decisions: PairDecisions;
  /** A pair's log-odds are its slope times its decision value, plus its offset. */
  readonly slopes: Float32Array;
  readonly offsets: Float32Array;
}

/** One machine for each pair of classes, whose odds are combined as by Price, Knerr, Personnaz and Dreyfus. */
export class Svm implements Predictor {
  readonly kind = "svm";
  private readonly parts: SvmParts;
  private readonly classCount: number;

  constructor(parts: SvmParts, classCount: number) {
    this.parts = parts;
    this.classCount = classCount;
  }

  predict(features: Features): Float32Array {
    const { classes, slopes, offsets } = this.parts;
    const probabilities = new Float32Array(features.rows * this.classCount);
    const against = new Float64Array(classes.length);
    this.parts.decisions.forEachRow(features, (row, decisions) => {
      against.fill(1);
      for (let first = 0, pair = 0; first < classes.length; first++) {
        for (let second = first + 1; second < classes.length; second++, pair++) {
          const logOdds = slopes[pair] * decisions[pair] + offsets[pair];
          const odds = Math.exp(Math.max(-LARGEST_LOG_ODDS, Math.min(LARGEST_LOG_ODDS, logOdds)));
          against[first] += 1 / odds;
          against[second] += odds;
        }
      }
      let total = 0;
      for (let at = 0; at < classes.length; at++) total += 1 / against[at];
      for (let at = 0; at < classes.length; at++) {
        probabilities[row * this.classCount + classes[at]] = 1 / (against[at] * total);
      }
    });
    return probabilities;
  }

  store(): Stored {
    return { ...this.parts, decisions: this.parts.decisions.store() };
  }
}
