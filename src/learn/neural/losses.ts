export type LossChoice =
  | { readonly type: "cross-entropy" | "dice" | "margin" }
  | { readonly type: "focal"; readonly gamma: number; readonly alphas: readonly number[] };

/** The rows that a network has just scored, one in each lane. */
export interface Batch {
  /** Class after class, each with all its lanes. */
  readonly scores: Float32Array;
  /** Laid out like `scores`. It arrives zeroed, and the loss writes its gradient there. */
  readonly gradient: Float32Array;
  readonly labels: Int32Array;
  /** Each lane's share of the loss; 0 where a lane holds no row. */
  readonly weights: Float32Array;
}

export type Loss = (batch: Batch) => number;

const MARGIN = { present: 0.9, absent: 0.1, absentWeight: 0.5 };
/** In rows. It keeps a class that the batch lacks from dividing by zero. */
const DICE_SMOOTHING = 1;
/** Smaller gradients teach nothing, and would become slow subnormal numbers on their way back. */
const NEGLIGIBLE = 1e-12;

function crossEntropy({ scores, gradient, labels, weights }: Batch): number {
  let loss = 0;
  for (let lane = 0; lane < labels.length; lane++) {
    const at = labels[lane] * labels.length + lane;
    loss -= weights[lane] * Math.log(scores[at]);
    gradient[at] = -weights[lane] / scores[at];
  }
  return loss;
}

/** -α (1 - p)^γ log p */
function focal({ scores, gradient, labels, weights }: Batch, gamma: number, alphas: readonly number[]): number {
  let loss = 0;
  for (let lane = 0; lane < labels.length; lane++) {
    const at = labels[lane] * labels.length + lane;
    const doubt = Math.max(1 - scores[at], NEGLIGIBLE);
    const focus = weights[lane] * alphas[labels[lane]] * doubt ** gamma;
    const logarithm = Math.log(scores[at]);
    const slope = focus * ((gamma * logarithm) / doubt - 1 / scores[at]);
    loss -= focus * logarithm;
    gradient[at] = slope > -NEGLIGIBLE ? 0 : slope;
  }
  return loss;
}

/** One minus the mean over classes of the batch's soft Dice coefficient, 2 Σ p y / (Σ p + Σ y). */
function dice({ scores, gradient, labels, weights }: Batch): number {
  const lanes = labels.length;
  const classes = scores.length / lanes;
  let [rows, weight, loss] = [0, 0, 0];
  for (let lane = 0; lane < lanes; lane++) {
    if (weights[lane] > 0) rows++;
    weight += weights[lane];
  }
  const smoothing = (DICE_SMOOTHING * weight) / rows;
  for (let label = 0, first = 0; label < classes; label++, first += lanes) {
    let overlap = smoothing;
    let total = smoothing;
    for (let lane = 0; lane < lanes; lane++) {
      const truth = labels[lane] === label ? 1 : 0;
      overlap += 2 * weights[lane] * scores[first + lane] * truth;
      total += weights[lane] * (scores[first + lane] + truth);
    }
    loss += (1 - overlap / total) / classes;
    for (let lane = 0; lane < lanes; lane++) {
      gradient[first + lane] =
        (weights[lane] * (overlap / total - (labels[lane] === label ? 2 : 0))) / (total * classes);
    }
  }
  return loss;
}

/** The true class's capsule should be longer than 0.9 and the others shorter than 0.1. Scores are squared lengths. */
function margin({ scores, gradient, labels, weights }: Batch): number {
  const lanes = labels.length;
  let loss = 0;
  for (let label = 0, at = 0; at < scores.length; label++) {
    for (let lane = 0; lane < lanes; lane++, at++) {
      const length = Math.sqrt(scores[at] + NEGLIGIBLE);
      const present = labels[lane] === label;
      const miss = present ? Math.min(0, length - MARGIN.present) : Math.max(0, length - MARGIN.absent);
      const weight = present ? weights[lane] : weights[lane] * MARGIN.absentWeight;
      loss += weight * miss * miss;
      gradient[at] = (weight * miss) / length;
    }
  }
  return loss;
}

export function createLoss(choice: LossChoice): Loss {
  if (choice.type === "focal") return (batch) => focal(batch, choice.gamma, choice.alphas);
  return { "cross-entropy": crossEntropy, dice, margin }[choice.type];
}
