import type { Features } from "../predictor.ts";
import { binValue } from "./bins.ts";
import type { EnsembleParts } from "./ensemble-parts.ts";
import { mountTrees } from "./tree-kernel.ts";

/** Writes the class scores that `scoreRows` would, a row at a time. Detectors ask about a row or two at once. */
export function walkRows(parts: EnsembleParts, { rows, columns }: Features, into: Float32Array): void {
  const { bins, base } = parts;
  const { kernel, links, oneRow } = mountTrees(parts);
  const { binned, scores } = oneRow;
  const { features, roots } = links;
  for (let row = 0; row < rows; row++) {
    for (let at = 0; at < features.length; at++) {
      const feature = features[at];
      binned[feature] = binValue(columns[feature][row], bins[feature]);
    }
    for (let label = 0; label < base.length; label++) scores[label] = base[label];
    kernel.walkRow(roots.length);
    for (let label = 0; label < base.length; label++) into[row * base.length + label] = scores[label];
  }
}
