import { MISSING_BIN } from "../../model/trees/bins.ts";
import { TreeWriter } from "../../model/trees/nodes.ts";
import { MAX_LEAVES, Split } from "./kernel.ts";
import { type Layout, Tree } from "./layout.ts";

/** Copies each round's trees out of the shared memory, into the form that models keep. */
export class Collector {
  readonly writer = new TreeWriter();
  readonly gains: Float32Array;
  private readonly layout: Layout;
  private readonly words: Int32Array;
  private readonly floats: Float32Array;
  /** A node is a split's number, or the complement of a leaf's. */
  private readonly tops = new Int32Array(MAX_LEAVES);
  private readonly lefts = new Int32Array(MAX_LEAVES);
  private readonly rights = new Int32Array(MAX_LEAVES);

  constructor(layout: Layout, featureCount: number) {
    this.layout = layout;
    this.gains = new Float32Array(featureCount);
    this.words = new Int32Array(layout.memory.buffer);
    this.floats = new Float32Array(layout.memory.buffer);
  }

  collectRound(): void {
    for (const [index, label] of this.layout.classes.entries()) {
      const tree = this.layout.trees / 4 + index * Tree.words;
      this.writeNode(tree, this.linkSplits(tree), label);
    }
  }

  /** Undoes the splits from last to first, joining the two branches of each. Returns the root. */
  private linkSplits(tree: number): number {
    const { words, tops } = this;
    const splitCount = words[tree + Tree.splitCount];
    for (let leaf = 0; leaf <= splitCount; leaf++) tops[leaf] = ~leaf;
    for (let node = splitCount - 1; node >= 0; node--) {
      const leaf = words[tree + Tree.splits + node * Split.words + Split.leaf];
      this.lefts[node] = tops[leaf];
      this.rights[node] = tops[node + 1];
      tops[leaf] = node;
    }
    return tops[0];
  }

  private writeNode(tree: number, node: number, label: number): void {
    const { floats } = this;
    if (node < 0) this.writer.leaf(label, floats[tree + Tree.values + ~node], floats[tree + Tree.covers + ~node]);
    else {
      this.writeSplit(tree + Tree.splits + node * Split.words);
      this.writeNode(tree, this.lefts[node], label);
      this.writeNode(tree, this.rights[node], label);
    }
  }

  private writeSplit(split: number): void {
    const { words } = this;
    const feature = words[split + Split.feature];
    const low = words[split + Split.low];
    const span = words[split + Split.span];
    this.gains[feature] += this.floats[split + Split.gain];
    if (span > 0) this.writer.split(feature, low - 1, low + span === MISSING_BIN);
    else this.writer.categorySplit(feature, this.leftBins(split));
  }

  private leftBins(split: number): number[] {
    const bins: number[] = [];
    for (let bin = 0; bin <= MISSING_BIN; bin++) {
      if (((this.words[split + Split.set + (bin >> 5)] >>> bin) & 1) === 0) bins.push(bin);
    }
    return bins;
  }
}
