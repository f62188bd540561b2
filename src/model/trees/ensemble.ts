import type { DistinctRows } from "../../table/repeats.ts";
import { featureRange } from "../features.ts";
import type { Explainer, Features, Predictor, Stored } from "../predictor.ts";
import { binFeatures, MISSING_BIN } from "./bins.ts";
import { distinctRows } from "./distinct-rows.ts";
import type { EnsembleParts } from "./ensemble-parts.ts";
import { featureOf, goesLeft, kindOf, NodeKind, type TreeLinks } from "./nodes.ts";
import { scoreFeatures, scoreRows } from "./scorer.ts";
import { TreeShap } from "./shap.ts";
import { linksOf, mountTrees } from "./tree-kernel.ts";
import { walkRows } from "./walk.ts";

/** Rows are binned this many at a time, which bounds the memory used. */
const CHUNK_ROWS = 2 ** 18;
/** Up to this many rows are scored one by one. */
const WALKED_ROWS = 8;
/** Fewer rows than this are not worth merging and sorting. */
const SORTED_ROWS = 256;
/** With more features in use than this for each tree, hashing and moving a row takes longer than scoring it. */
const SORTED_FEATURES_PER_TREE = 5;
/** Rows wider than this seldom repeat, however many trees there are. */
const MOST_SORTED_FEATURES = 500;
const SORT_FEATURES = 4;

/** Votes sum to 1 already, but for rounding that could push a probability past it. */
function normalise(scores: Float32Array, start: number, end: number): void {
  let sum = 0;
  for (let at = start; at < end; at++) sum += scores[at];
  for (let at = start; at < end; at++) scores[at] = sum > 0 ? scores[at] / sum : 1 / (end - start);
}

function softmax(scores: Float32Array, start: number, end: number): void {
  let top = scores[start];
  for (let at = start + 1; at < end; at++) if (scores[at] > top) top = scores[at];
  for (let at = start; at < end; at++) scores[at] = Math.exp(scores[at] - top);
  normalise(scores, start, end);
}

/** A stable counting sort. */
function sortByBin(rows: Int32Array, column: Uint8Array): Int32Array {
  const starts = new Int32Array(MISSING_BIN + 2);
  const sorted = new Int32Array(rows.length);
  for (let at = 0; at < rows.length; at++) starts[column[rows[at]] + 1]++;
  for (let bin = 1; bin < starts.length; bin++) starts[bin] += starts[bin - 1];
  for (let at = 0; at < rows.length; at++) sorted[starts[column[rows[at]]]++] = rows[at];
  return sorted;
}

function copyToRepeats(scores: Float32Array, classCount: number, { firsts, groups }: DistinctRows): void {
  for (let row = 0; row < groups.length; row++) {
    const first = firsts[groups[row]];
    if (first === row) continue;
    for (let label = 0; label < classCount; label++)
      scores[row * classCount + label] = scores[first * classCount + label];
  }
}

/** The predictor of forests and of boosting: the sum of the leaves that a row reaches. */
export class TreeEnsemble implements Predictor {
  readonly kind = "trees";
  readonly parts: EnsembleParts;
  readonly importances: Float32Array;
  private shap?: TreeShap;
  private readonly sortFeatures: readonly number[];
  private readonly expectations: Float32Array[] = [];

  constructor(parts: EnsembleParts) {
    const total = parts.gains.reduce((sum, gain) => sum + gain, 0);
    this.parts = parts;
    this.importances = parts.gains.map((gain) => (total > 0 ? gain / total : 1 / parts.gains.length));
    this.sortFeatures = [...parts.gains.keys()].sort((a, b) => parts.gains[b] - parts.gains[a]).slice(0, SORT_FEATURES);
  }

  get links(): TreeLinks {
    return linksOf(this.parts);
  }

  predict(features: Features): Float32Array {
    const classCount = this.parts.base.length;
    const probabilities = new Float32Array(features.rows * classCount);
    const widest = Math.min(MOST_SORTED_FEATURES, SORTED_FEATURES_PER_TREE * this.links.roots.length);
    if (features.rows >= SORTED_ROWS && this.links.features.length <= widest) {
      for (let start = 0; start < features.rows; start += CHUNK_ROWS)
        this.predictDistinct(
          featureRange(features, start, start + CHUNK_ROWS),
          probabilities.subarray(start * classCount),
        );
      return probabilities;
    }
    if (features.rows <= WALKED_ROWS) walkRows(this.parts, features, probabilities);
    else scoreFeatures(this.parts, features, probabilities);
    for (let row = 0; row < features.rows; row++) this.link(probabilities, row);
    return probabilities;
  }

  private predictDistinct(features: Features, into: Float32Array): void {
    const columns = binFeatures(features, this.parts.bins, this.links);
    const used = Array.from(this.links.features, (feature) => columns[feature]);
    const distinct = distinctRows(used, features.rows);
    // The kernel is fastest when neighbouring rows take the same paths.
    const rows = this.sortFeatures.reduceRight((order, feature) => sortByBin(order, columns[feature]), distinct.firsts);
    scoreRows(this.parts, columns, rows, into);
    for (let at = 0; at < rows.length; at++) this.link(into, rows[at]);
    copyToRepeats(into, this.parts.base.length, distinct);
  }

  /** Turns a row's scores into probabilities. */
  private link(scores: Float32Array, row: number): void {
    const { link, base } = this.parts;
    (link === "softmax" ? softmax : normalise)(scores, row * base.length, (row + 1) * base.length);
  }

  explainer(): Explainer {
    const { link, base } = this.parts;
    return {
      method: "exact SHAP values",
      unit: link === "none" ? "probability" : base.length === 2 ? "log-odds" : "raw score",
      explain: (features, classIndex) => {
        this.shap ??= new TreeShap(this.parts);
        return this.shap.explain(features, classIndex);
      },
    };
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
    const binned = binFeatures(featureRange(features, row, row + 1), bins);
    const moved = new Float32Array(bins.length);
    for (let at of roots) {
      for (let node = trees.nodes[at]; kindOf(node) !== NodeKind.leaf; node = trees.nodes[at]) {
        const next = goesLeft(node, binned[featureOf(node)][0], trees.sets, starts[at]) ? at + 1 : rights[at];
        moved[featureOf(node)] += expected[next] - expected[at];
        at = next;
      }
    }
    return moved;
  }

  /** For each node, the mean score of the training rows that passed it. */
  private expectedScores(classIndex: number): Float32Array {
    const { trees, link, base } = this.parts;
    const { buffer, kernel, addresses } = mountTrees(this.parts);
    kernel.averageScores(trees.nodes.length, classIndex, link === "softmax" ? -1 / (base.length - 1) : 0);
    return new Float32Array(buffer, addresses.means, trees.nodes.length).slice();
  }

  store(): Stored {
    const { bins, trees, base, link, gains } = this.parts;
    const { nodes, sets, covers, classes, values } = trees;
    return { bins, trees: { nodes, sets, covers, classes, values }, base, link, gains };
  }
}
