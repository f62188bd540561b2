import { InputError } from "../../core/errors.ts";
import { MISSING_BIN } from "../trees/bins.ts";
import type { TreeEnsemble } from "../trees/ensemble.ts";
import { binOf, featureOf, goesLeft, kindOf, NodeKind, termCountOf } from "../trees/nodes.ts";
import type { OnnxExporter } from "./exporters.ts";
import type { Attribute } from "./graph.ts";

/** A node takes some 45 bytes, and an ONNX file ends at 2 GiB. */
const MAX_NODES = 20_000_000;
const NO_CATEGORY = -1;
/** onnxruntime merges neighbouring tests for the values 1 to 32, some of them wrongly, so codes are moved past those. */
const CODE_OFFSET = 100;

interface Branch {
  mode: "BRANCH_LEQ" | "BRANCH_EQ" | "LEAF";
  feature?: number;
  value?: number;
  ifTrue?: number;
  ifFalse?: number;
  missingIsTrue?: boolean;
}

const listsOf = <Name extends string>(...names: Name[]) =>
  Object.fromEntries(names.map((name): [Name, number[]] => [name, []])) as Record<Name, number[]>;

/** The attributes of a TreeEnsembleRegressor, filled tree by tree. */
class TreeAttributes {
  private readonly modes: string[] = [];
  private readonly values: number[] = [];
  private readonly weights: number[] = [];
  private readonly nodes = listsOf(
    "treeids",
    "nodeids",
    "featureids",
    "truenodeids",
    "falsenodeids",
    "missing_value_tracks_true",
  );
  private readonly terms = listsOf("treeids", "nodeids", "ids");

  addNode(tree: number, id: number, { mode, feature = 0, value = 0, ifTrue = 0, ifFalse = 0, missingIsTrue }: Branch) {
    const { nodes } = this;
    if (this.modes.push(mode) > MAX_NODES) throw new InputError("its trees are too large for one ONNX file");
    this.values.push(value);
    nodes.treeids.push(tree);
    nodes.nodeids.push(id);
    nodes.featureids.push(feature);
    nodes.truenodeids.push(ifTrue);
    nodes.falsenodeids.push(ifFalse);
    nodes.missing_value_tracks_true.push(missingIsTrue ? 1 : 0);
  }

  addTerm(tree: number, id: number, classIndex: number, weight: number): void {
    this.weights.push(weight);
    this.terms.treeids.push(tree);
    this.terms.nodeids.push(id);
    this.terms.ids.push(classIndex);
  }

  finish(): Record<string, Attribute> {
    const named = (prefix: string, lists: Record<string, number[]>) =>
      Object.entries(lists).map(([name, list]) => [`${prefix}_${name}`, new Int32Array(list)]);
    return {
      ...Object.fromEntries([...named("nodes", this.nodes), ...named("target", this.terms)]),
      nodes_modes: this.modes,
      nodes_values: new Float32Array(this.values),
      target_weights: new Float32Array(this.weights),
    };
  }
}

/** The categories that go the other way from a missing value, which is also where unknown ones go. */
function exceptions({ parts, links }: TreeEnsemble, at: number): { codes: number[]; missingLeft: boolean } {
  const node = parts.trees.nodes[at];
  const { categories } = parts.bins[featureOf(node)];
  if (!categories) throw new InputError("it splits a quantity as if it were a category");
  const isLeft = (bin: number): boolean => goesLeft(node, bin, parts.trees.sets, links.starts[at]);
  const missingLeft = isLeft(MISSING_BIN);
  const codes = [...categories].filter((_, bin) => isLeft(bin) !== missingLeft);
  return { codes: codes.length > 0 ? codes : [NO_CATEGORY], missingLeft };
}

function addTree(ensemble: TreeEnsemble, tree: number, into: TreeAttributes): void {
  const { trees, bins } = ensemble.parts;
  const { roots, rights, starts } = ensemble.links;
  const root = roots[tree];
  const end = roots[tree + 1] ?? trees.nodes.length;
  let spareId = end - root;
  for (let at = root; at < end; at++) {
    const node = trees.nodes[at];
    let id = at - root;
    if (kindOf(node) === NodeKind.leaf) {
      into.addNode(tree, id, { mode: "LEAF" });
      for (let term = starts[at]; term < starts[at] + termCountOf(node); term++) {
        into.addTerm(tree, id, trees.classes[term], trees.values[term]);
      }
      continue;
    }
    const feature = featureOf(node);
    const [left, right] = [id + 1, rights[at] - root];
    const { thresholds } = bins[feature];
    if (thresholds && kindOf(node) !== NodeKind.categories) {
      const value = thresholds[binOf(node)] ?? Number.POSITIVE_INFINITY;
      const missingIsTrue = kindOf(node) === NodeKind.missingLeft;
      into.addNode(tree, id, { mode: "BRANCH_LEQ", feature, value, ifTrue: left, ifFalse: right, missingIsTrue });
      continue;
    }
    // This operator has no test for a set, so a chain of tests shares one child.
    const { codes, missingLeft } = exceptions(ensemble, at);
    const [ifTrue, otherwise] = missingLeft ? [right, left] : [left, right];
    for (const [index, code] of codes.entries()) {
      const ifFalse = index === codes.length - 1 ? otherwise : spareId++;
      into.addNode(tree, id, { mode: "BRANCH_EQ", feature, value: code + CODE_OFFSET, ifTrue, ifFalse });
      id = ifFalse;
    }
  }
}

/** A regressor with one target for each class, since onnxruntime's classifier mislabels rows of two classes. */
const exportTrees: OnnxExporter<TreeEnsemble> = (ensemble, graph, input) => {
  const { base, link, bins } = ensemble.parts;
  const attributes = new TreeAttributes();
  for (const tree of ensemble.links.roots.keys()) addTree(ensemble, tree, attributes);
  if (ensemble.links.roots.length === 0) {
    attributes.addNode(0, 0, { mode: "LEAF" });
    attributes.addTerm(0, 0, 0, 0);
  }
  const offsets = graph.floats(bins.map(({ categories }) => (categories ? CODE_OFFSET : 0)));
  const sums = graph.node("TreeEnsembleRegressor", [graph.node("Add", [input, offsets])], {
    ...attributes.finish(),
    n_targets: base.length,
  });
  // onnxruntime drops the `base_values` of a class that no leaf adds to.
  const scores = graph.node("Add", [sums, graph.floats(base)]);
  return link === "softmax" ? graph.node("Softmax", [scores], { axis: 1 }) : scores;
};

export default exportTrees;
