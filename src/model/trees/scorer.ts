import { gatherBytes } from "./distinct-rows.ts";
import { GROUP_ROWS, type KernelParts, mountTrees } from "./tree-kernel.ts";

function scatter(scores: Float32Array, rows: Int32Array, into: Float32Array, step: number): void {
  for (let at = 0; at < rows.length; at++) into[rows[at] * step] = scores[at];
}

/** Writes the class scores of the given rows to their places in `into`, which holds row after row. */
export function scoreRows(parts: KernelParts, columns: readonly Uint8Array[], rows: Int32Array, into: Float32Array) {
  const { buffer, kernel, addresses, blockRows, links } = mountTrees(parts);
  const { base } = parts;
  const { roots, features } = links;
  const bins = new Uint8Array(buffer, addresses.columns);
  const count = columns[0].length;
  const inOrder = rows.length === count && rows.every((row, at) => row === at);
  for (let start = 0; start < rows.length; start += blockRows) {
    const block = rows.subarray(start, start + blockRows);
    const stride = Math.ceil(block.length / GROUP_ROWS) * GROUP_ROWS;
    const scoresOf = (label: number) => new Float32Array(buffer, addresses.scores + 4 * label * stride, stride);
    features.forEach((feature) => {
      const column = columns[feature];
      if (!inOrder) gatherBytes(column, block, bins.subarray(feature * stride));
      else bins.set(count > blockRows ? column.subarray(start, start + blockRows) : column, feature * stride);
    });
    for (const [label, score] of base.entries()) scoresOf(label).fill(score);
    for (let tree = 0; tree < roots.length; tree++) kernel.scoreTree(tree, block.length, stride);
    for (const label of base.keys()) scatter(scoresOf(label), block, into.subarray(label), base.length);
  }
}
