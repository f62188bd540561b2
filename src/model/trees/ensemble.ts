import type { Features, Predictor, Stored } from "../predictor.ts";
import { binColumn, type FeatureBins } from "./bins.ts";
import { featureOf, goesLeft, kindOf, linkTrees, NodeKind, type TreeLinks, type Trees, termCountOf } from "./nodes.ts";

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

function softmaxRows(scores: Float32Array, classCount: number): void {
  for (let start = 0; start < scores.length; start += classCount) {
    const end = start + classCount;
    let top = scores[start];
    let sum = 0;
    for (let at = start + 1; at < end; at++) top = Math.max(top, scores[at]);
    for (let at = start; at < end; at++) {
      scores[at] = Math.exp(scores[at] - top);
      sum += scores[at];
    }
    for (let at = start; at < end; at++) scores[at] /= sum;
  }
}

/** The predictor of forests and of boosting: the sum of the leaves that a row reaches. */
export class TreeEnsemble implements Predictor {
  readonly kind = "trees";
  readonly parts: EnsembleParts;
  readonly links: TreeLinks;
  readonly importances: Float32Array;
  private readonly expectations: Float32Array[] = [];

  constructor(parts: EnsembleParts) {
    const total = parts.gains.reduce((sum, gain) => sum + gain, 0);
    this.parts = parts;
    this.links = linkTrees(parts.trees, parts.bins.length);
    this.importances = parts.gains.map((gain) => (total > 0 ? gain / total : 1 / parts.gains.length));
  }

  predict(features: Features): Float32Array {
    const { bins, base, link, trees } = this.parts;
    const { roots, rights, starts } = this.links;
    const { nodes, sets, classes, values } = trees;
    const { rows } = features;
    const binned = new Uint8Array(rows * bins.length);
    for (const [at, column] of features.columns.entries()) binColumn(column, bins[at], binned.subarray(at * rows));
    const scores = new Float32Array(rows * base.length);
    for (let row = 0; row < rows; row++) scores.set(base, row * base.length);
    for (const root of roots) {
      for (let row = 0; row < rows; row++) {
        let at = root;
        while (kindOf(nodes[at]) !== NodeKind.leaf) {
          at = goesLeft(nodes[at], binned[featureOf(nodes[at]) * rows + row], sets, starts[at]) ? at + 1 : rights[at];
        }
        const end = starts[at] + termCountOf(nodes[at]);
        for (let term = starts[at]; term < end; term++) scores[row * base.length + classes[term]] += values[term];
      }
    }
    if (link === "softmax") softmaxRows(scores, base.length);
    return scores;
  }

  /**
   * Credits each split on the row's paths with the change in expected score that it made: in probability for a
   * forest, and for boosting in the class's margin over the mean of the other classes.
   */
  contributions(features: Features, row: number, classIndex: number): Float32Array {
    const { bins, trees } = this.parts;
    const { roots, rights, starts } = this.links;
    this.expectations[classIndex] ??= this.expectedScores(classIndex);
    const expected = this.expectations[classIndex];
    const binned = new Uint8Array(bins.length);
    for (const [feature, column] of features.columns.entries()) {
      binColumn(column.subarray(row, row + 1), bins[feature], binned.subarray(feature));
    }
    const moved = new Float32Array(bins.length);
    for (let at of roots) {
      for (let node = trees.nodes[at]; kindOf(node) !== NodeKind.leaf; node = trees.nodes[at]) {
        const next = goesLeft(node, binned[featureOf(node)], trees.sets, starts[at]) ? at + 1 : rights[at];
        moved[featureOf(node)] += expected[next] - expected[at];
        at = next;
      }
    }
    return moved;
  }

  /** For each node, the mean score of the training rows that passed it. */
  private expectedScores(classIndex: number): Float32Array {
    const { nodes, covers, classes, values } = this.parts.trees;
    const { rights, starts } = this.links;
    const othersShare = this.parts.link === "softmax" ? -1 / (this.parts.base.length - 1) : 0;
    const expected = new Float32Array(nodes.length);
    const weights = new Float32Array(nodes.length);
    for (let at = nodes.length - 1; at >= 0; at--) {
      if (kindOf(nodes[at]) === NodeKind.leaf) {
        weights[at] = covers[rights[at]];
        for (let term = starts[at]; term < starts[at] + termCountOf(nodes[at]); term++) {
          expected[at] += values[term] * (classes[term] === classIndex ? 1 : othersShare);
        }
        continue;
      }
      weights[at] = weights[at + 1] + weights[rights[at]];
      const leftShare = weights[at] > 0 ? weights[at + 1] / weights[at] : 0.5;
      expected[at] = leftShare * expected[at + 1] + (1 - leftShare) * expected[rights[at]];
    }
    return expected;
  }

  store(): Stored {
    const { bins, trees, base, link, gains } = this.parts;
    const { nodes, sets, covers, classes, values } = trees;
    return { bins, trees: { nodes, sets, covers, classes, values }, base, link, gains };
  }
}
