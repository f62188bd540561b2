import type { FeatureBins } from "./bins.ts";
import type { Trees } from "./nodes.ts";

export type EnsembleParts = {
  readonly bins: readonly FeatureBins[];
  readonly trees: Trees;
  /** Each class's score before any tree. */
  readonly base: Float32Array;
  /** With `none` the scores are the probabilities. Softmax over a score of 0 and another is the sigmoid. */
  readonly link: "none" | "softmax";
  /** How much the splits on each feature gained, on any scale. */
  readonly gains: Float32Array;
};
