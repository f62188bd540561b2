import type { Features } from "../predictor.ts";
import { binValue } from "./bins.ts";
import type { EnsembleParts } from "./ensemble-parts.ts";
import { featureOf, goesLeft, kindOf, NodeKind, type TreeLinks, termCountOf } from "./nodes.ts";

/**
 * Writes the class scores that `scoreRows` would, a row at a time. A detector asks several models in turn about a row or
 * two each, and putting a model in the kernel costs far more than that.
 */
export function walkRows(parts: EnsembleParts, links: TreeLinks, features: Features, into: Float32Array): void {
  const { bins, base } = parts;
  const { nodes, sets, classes, values } = parts.trees;
  const { roots, rights, starts } = links;
  for (let row = 0; row < features.rows; row++) {
    const binned = features.columns.map((column, feature) => binValue(column[row], bins[feature]));
    const scores = row * base.length;
    for (let label = 0; label < base.length; label++) into[scores + label] = base[label];
    for (let tree = 0; tree < roots.length; tree++) {
      let at = roots[tree];
      for (let node = nodes[at]; kindOf(node) !== NodeKind.leaf; node = nodes[at])
        at = goesLeft(node, binned[featureOf(node)], sets, starts[at]) ? at + 1 : rights[at];
      const end = starts[at] + termCountOf(nodes[at]);
      for (let term = starts[at]; term < end; term++) into[scores + classes[term]] += values[term];
    }
  }
}
