import { InputError } from "../../core/errors.ts";
import { Allocator } from "../../wasm/allocator.ts";
import { type KernelGlobals, setGlobals, takeEach } from "../../wasm/globals.ts";
import { loadKernel } from "../../wasm/load.ts";
import { featureRange } from "../features.ts";
import type { Features } from "../predictor.ts";
import { binFeatures } from "./bins.ts";
import type { EnsembleParts } from "./ensemble-parts.ts";
import { featureOf, kindOf, NodeKind, type TreeLinks, termCountOf } from "./nodes.ts";
import { gaussRule } from "./quadrature.ts";
import { linksOf } from "./tree-kernel.ts";

const BLOCK_ROWS = 64;
const BINNED_ROWS = 64 * BLOCK_ROWS;
/** The kernel calls itself once a level. */
const MOST_DEPTH = 1000;
const ALL_ZERO = Number.POSITIVE_INFINITY;

/** The deepest level of any tree, and for each tree the quadrature points that its longest path needs. */
function measure({ trees: { nodes }, bins }: EnsembleParts, { roots, rights }: TreeLinks) {
  const tests = new Int32Array(bins.length);
  let deepest = 0;
  const mostFeatures = (at: number, depth: number): number => {
    if (kindOf(nodes[at]) === NodeKind.leaf) return 0;
    if (depth === MOST_DEPTH) throw new InputError(`the model has a tree over ${MOST_DEPTH} deep; set depth lower`);
    deepest = Math.max(deepest, depth + 1);
    const isNew = tests[featureOf(nodes[at])]++ === 0;
    const below = Math.max(mostFeatures(at + 1, depth + 1), mostFeatures(rights[at], depth + 1));
    tests[featureOf(nodes[at])]--;
    return below + Number(isNew);
  };
  const pointCounts = roots.map((root) => 2 * Math.ceil(mostFeatures(root, 0) / 4));
  return { deepest, pointCounts };
}

function fillShares({ trees: { nodes, covers } }: EnsembleParts, { rights }: TreeLinks, shares: Float64Array): void {
  const weights = new Float64Array(nodes.length);
  for (let at = nodes.length - 1; at >= 0; at--) {
    if (kindOf(nodes[at]) === NodeKind.leaf) weights[at] = covers[rights[at]];
    else {
      weights[at] = weights[at + 1] + weights[rights[at]];
      for (const child of [at + 1, rights[at]]) shares[child] = weights[at] > 0 ? weights[child] / weights[at] : 0.5;
    }
  }
}

/**
 * Path-dependent SHAP values, as Lundberg's TreeSHAP defines them: a feature that is left out sends a row down both
 * branches, in the shares of the training rows. For a leaf whose path tests the features j, with o = 1 if the row passes
 * a feature's tests and z the share of training rows that do, feature i gets the leaf's value times
 * (oᵢ − zᵢ) ∫₀¹ ∏ⱼ≠ᵢ (zⱼ + (oⱼ − zⱼ) t) dt. The integrand is a polynomial, so a few Gauss points give it exactly, and one
 * walk through the tree shares the products among all leaves.
 */
export class TreeShap {
  private readonly links: TreeLinks;
  private readonly pointCounts: Int32Array;
  /** The address of each rule, by its number of points. */
  private readonly rules: Map<number, number>;
  private readonly kernel: { explainTree(root: number, rows: number, rule: number, points: number): void };
  private readonly shares: Float64Array;
  private readonly values: Float64Array;
  private readonly results: Float64Array;
  private readonly bins: Uint8Array;

  constructor(private readonly parts: EnsembleParts) {
    const [{ nodes, sets }, features] = [parts.trees, parts.bins.length];
    this.links = linksOf(parts);
    const { rights, starts } = this.links;
    const { deepest, pointCounts } = measure(parts, this.links);
    const space = new Allocator();
    this.pointCounts = pointCounts;
    this.rules = new Map([...new Set(pointCounts)].map((count) => [count, space.take(16 * count)]));
    const levelBytes = 16 + 8 * Math.max(0, ...this.rules.keys()) * (6 + 2 * BLOCK_ROWS);
    const at = takeEach(space, {
      nodes: nodes.byteLength,
      rights: nodes.byteLength,
      starts: nodes.byteLength,
      sets: sets.byteLength,
      shares: 8 * nodes.length,
      values: 8 * nodes.length,
      bins: features * BLOCK_ROWS,
      results: 8 * features * BLOCK_ROWS,
      lastLevels: 4 * features,
      levels: (deepest + 1) * levelBytes,
    });
    const memory = space.createMemory("explaining these trees");
    const { buffer } = memory;
    const kernel = loadKernel<TreeShap["kernel"] & KernelGlobals<keyof typeof at | "levelBytes">>("tree-shap", memory);
    setGlobals(kernel, { ...at, levelBytes });
    for (const [name, words] of Object.entries({ nodes, rights, starts, sets })) {
      new Uint32Array(buffer, at[name as keyof typeof at], words.length).set(words);
    }
    for (const [count, address] of this.rules) new Float64Array(buffer, address, 2 * count).set(gaussRule(count));
    this.kernel = kernel;
    this.shares = new Float64Array(buffer, at.shares, nodes.length);
    this.values = new Float64Array(buffer, at.values, nodes.length);
    this.results = new Float64Array(buffer, at.results, features * BLOCK_ROWS);
    this.bins = new Uint8Array(buffer, at.bins, features * BLOCK_ROWS);
    fillShares(parts, this.links, this.shares);
  }

  explain(features: Features, classIndex: number): Float32Array {
    const { nodes } = this.parts.trees;
    const { roots } = this.links;
    const base = this.chooseClass(classIndex);
    const trees = [...roots.keys()].filter(
      (tree) => this.values[roots[tree]] !== ALL_ZERO && kindOf(nodes[roots[tree]]) !== NodeKind.leaf,
    );
    const stride = features.columns.length + 1;
    const all = new Float32Array(features.rows * stride).fill(base);
    for (let start = 0; start < features.rows; start += BINNED_ROWS) {
      const columns = binFeatures(featureRange(features, start, start + BINNED_ROWS), this.parts.bins);
      for (let first = 0; first < columns[0].length; first += BLOCK_ROWS) {
        const block = columns.map((column) => column.subarray(first, first + BLOCK_ROWS));
        this.explainBlock(trees, block, all.subarray((start + first) * stride));
      }
    }
    return all;
  }

  private explainBlock(trees: readonly number[], columns: readonly Uint8Array[], into: Float32Array): void {
    const { results, pointCounts } = this;
    const [rows, stride] = [columns[0].length, columns.length + 1];
    for (const [feature, column] of columns.entries()) this.bins.set(column, feature * BLOCK_ROWS);
    results.fill(0);
    for (const tree of trees) {
      this.kernel.explainTree(this.links.roots[tree], rows, this.rules.get(pointCounts[tree]) ?? 0, pointCounts[tree]);
    }
    for (let feature = 0; feature < columns.length; feature++) {
      for (let row = 0; row < rows; row++) into[row * stride + feature] = results[feature * BLOCK_ROWS + row];
    }
  }

  /** Gives each node its mean score for the class, and returns the ensemble's. Of two scores, only their gap counts. */
  private chooseClass(classIndex: number): number {
    const { trees, base, link } = this.parts;
    const [{ roots, rights, starts }, { values, shares }] = [this.links, this];
    const weightOf = (label: number) => (label === classIndex ? 1 : link === "softmax" && base.length === 2 ? -1 : 0);
    const meanAt = (at: number): number => (values[at] === ALL_ZERO ? 0 : values[at]);
    for (let at = trees.nodes.length - 1; at >= 0; at--) {
      const node = trees.nodes[at];
      if (kindOf(node) === NodeKind.leaf) {
        let value = 0;
        for (let term = starts[at]; term < starts[at] + termCountOf(node); term++) {
          value += weightOf(trees.classes[term]) * trees.values[term];
        }
        values[at] = value || ALL_ZERO;
      } else if (values[at + 1] === ALL_ZERO && values[rights[at]] === ALL_ZERO) values[at] = ALL_ZERO;
      else values[at] = shares[at + 1] * meanAt(at + 1) + shares[rights[at]] * meanAt(rights[at]);
    }
    const start = base.reduce((sum, score, label) => sum + weightOf(label) * score, 0);
    return roots.reduce((sum, root) => sum + meanAt(root), start);
  }
}
