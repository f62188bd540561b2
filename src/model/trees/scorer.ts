import { rowIndices } from "../../table/arrays.ts";
import type { Features } from "../predictor.ts";
import { binWriter } from "./bins.ts";
import { gatherBytes } from "./distinct-rows.ts";
import type { EnsembleParts } from "./ensemble-parts.ts";
import { GROUP_ROWS, type KernelParts, mountTrees } from "./tree-kernel.ts";

/** Writes at an address the bins that one feature has in a block of rows. */
type LoadBins = (feature: number, block: Int32Array, address: number) => void;

function scatter(scores: Float32Array, rows: Int32Array, into: Float32Array, step: number): void {
  for (let at = 0; at < rows.length; at++) into[rows[at] * step] = scores[at];
}

function scoreBlocks(parts: KernelParts, rows: Int32Array, into: Float32Array, load: LoadBins): void {
  const { buffer, kernel, addresses, blockRows, links } = mountTrees(parts);
  const { base } = parts;
  const { roots, features } = links;
  for (let start = 0; start < rows.length; start += blockRows) {
    const block = rows.subarray(start, start + blockRows);
    const stride = Math.ceil(block.length / GROUP_ROWS) * GROUP_ROWS;
    const scoresOf = (label: number) => new Float32Array(buffer, addresses.scores + 4 * label * stride, stride);
    features.forEach((feature) => {
      load(feature, block, addresses.columns + feature * stride);
    });
    for (const [label, score] of base.entries()) scoresOf(label).fill(score);
    for (let tree = 0; tree < roots.length; tree++) kernel.scoreTree(tree, block.length, stride);
    for (const label of base.keys()) scatter(scoresOf(label), block, into.subarray(label), base.length);
  }
}

/** Writes the class scores of the given binned rows to their places in `into`, which holds row after row. */
export function scoreRows(parts: KernelParts, columns: readonly Uint8Array[], rows: Int32Array, into: Float32Array) {
  const { buffer } = mountTrees(parts);
  scoreBlocks(parts, rows, into, (feature, block, address) => {
    gatherBytes(columns[feature], block, new Uint8Array(buffer, address, block.length));
  });
}

/** The same for all rows in their order, which are binned straight into the kernel's memory. */
export function scoreFeatures(parts: EnsembleParts, { rows, columns }: Features, into: Float32Array): void {
  const { buffer, kernel, addresses, binning } = mountTrees(parts);
  const write = binWriter(buffer, kernel, { ...binning, splits: addresses.splits });
  scoreBlocks(parts, rowIndices(rows), into, (feature, block, address) => {
    const values =
      block.length < rows ? columns[feature].subarray(block[0], block[0] + block.length) : columns[feature];
    write(feature, parts.bins[feature], values, address);
  });
}
