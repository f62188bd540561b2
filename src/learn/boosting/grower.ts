import { deriveSeed, Random } from "../../core/random.ts";
import { loadKernel } from "../../wasm/load.ts";
import { type BoostingKernel, GROUP_WORDS, RECORD_BYTES, SLOT_BYTES, Split } from "./kernel.ts";
import { BLOCK_ROWS, type Layout, Tree, type Workspace } from "./layout.ts";
import { Sampler } from "./sampler.ts";
import { type Leaf, SplitFinder, type Sums } from "./split-finder.ts";

export function blockCount(layout: Layout): number {
  return Math.ceil(layout.rows / BLOCK_ROWS);
}

function newLeaf({ gradient, hessian, count }: Sums, first: number, end: number, depth: number): Leaf {
  return { gradient, hessian, count, first, end, depth, histogram: 0, gain: 0, shortlist: [] };
}

/**
 * One thread's part in training. A round is one task for each class, which grows its tree, and then one for each
 * block of rows, which applies those trees. No task's result depends on the thread that performs it.
 */
export class Grower {
  private readonly layout: Layout;
  private readonly space: Workspace;
  private readonly kernel: BoostingKernel;
  private readonly sampler: Sampler;
  private readonly finder: SplitFinder;
  private readonly words: Int32Array;
  private readonly floats: Float32Array;
  private readonly histogramBytes: number;

  constructor(layout: Layout, thread: number) {
    this.layout = layout;
    this.space = layout.workspaces[thread];
    this.kernel = loadKernel("boosting", layout.memory);
    this.sampler = new Sampler(layout, this.space, this.kernel);
    this.finder = new SplitFinder(layout, this.space, this.kernel);
    this.words = new Int32Array(layout.memory.buffer);
    this.floats = new Float32Array(layout.memory.buffer);
    this.histogramBytes = layout.slots.slotCount * SLOT_BYTES;
  }

  readonly perform = (task: number): void => {
    const trees = this.layout.classes.length;
    const step = task % (trees + blockCount(this.layout));
    if (step < trees) this.growTree(step, new Random(deriveSeed(this.layout.recipe.seed, task)));
    else this.updateBlock((step - trees) * BLOCK_ROWS);
  };

  private probabilitiesOf(label: number): number {
    return this.layout.probabilities + label * this.layout.rows * 4;
  }

  /** Keeping probabilities in place of scores turns the softmax into a product, with no exponential for each row. */
  private updateBlock(first: number): void {
    const { layout, kernel } = this;
    const rows = Math.min(BLOCK_ROWS, layout.rows - first);
    for (let index = 0; index < layout.classes.length; index++) {
      const tree = layout.trees + index * Tree.words * 4;
      const splitCount = this.words[tree / 4 + Tree.splitCount];
      const probabilities = this.probabilitiesOf(layout.classes[index]);
      kernel.applyTree(tree, splitCount, tree + Tree.factors * 4, first, rows, this.space.leafNumbers, probabilities);
    }
    kernel.normalise(layout.probabilities + first * 4, layout.rows * 4, layout.classCount, rows);
  }

  private growTree(index: number, random: Random): void {
    const { layout, space, words, floats, finder } = this;
    const { recipe } = layout;
    const tree = layout.trees / 4 + index * Tree.words;
    const probabilities = this.probabilitiesOf(layout.classes[index]);
    const drawn = this.sampler.draw(layout.classes[index], probabilities, random);
    const end = space.records + drawn * RECORD_BYTES;
    const scale = this.kernel.quantise(space.records, end, space.sums);
    finder.startTree(scale, random);
    const [hessian, gradient, count] = words.subarray(space.sums / 4, space.sums / 4 + 3);
    const leaves = this.growLeaves(newLeaf({ gradient, hessian, count }, space.records, end, 0), tree);
    words[tree + Tree.splitCount] = leaves.length - 1;
    for (let at = 0; at < leaves.length; at++) {
      const leaf = leaves[at];
      const curve = recipe.secondOrder ? leaf.hessian : this.kernel.newtonHessian(leaf.first, leaf.end, probabilities);
      const step = recipe.rate * finder.step(leaf.gradient, curve);
      floats[tree + Tree.values + at] = Math.max(-recipe["max-step"], Math.min(recipe["max-step"], step));
      floats[tree + Tree.factors + at] = Math.exp(floats[tree + Tree.values + at]);
      floats[tree + Tree.covers + at] = leaf.hessian / scale;
    }
  }

  private growLeaves(root: Leaf, tree: number): Leaf[] {
    const { recipe } = this.layout;
    const leaves = [root];
    if (this.maySplit(root)) {
      this.fillHistogram(root, 0);
      this.finder.rate(root);
    }
    while (leaves.length < recipe.leaves) {
      const next = this.nextLeaf(leaves);
      if (next < 0) break;
      this.splitLeaf(leaves, next, tree + Tree.splits + (leaves.length - 1) * Split.words);
    }
    return leaves;
  }

  private nextLeaf(leaves: readonly Leaf[]): number {
    const { depthWise } = this.layout.recipe;
    let best = -1;
    for (let at = 0; at < leaves.length; at++) {
      const { gain, depth } = leaves[at];
      if (gain <= 0) continue;
      const levelsUp = best >= 0 && depthWise ? leaves[best].depth - depth : 0;
      if (best < 0 || levelsUp > 0 || (levelsUp === 0 && gain > leaves[best].gain)) best = at;
    }
    return best;
  }

  private splitLeaf(leaves: Leaf[], index: number, split: number): void {
    const parent = leaves[index];
    const sums = this.finder.choose(parent, split);
    parent.gain = 0;
    if (!sums) return;
    const { first, end, depth } = parent;
    this.words[split + Split.leaf] = index;
    const middle =
      this.kernel.partition(first, end, this.words[split + Split.column], split * 4, this.space.spare) >>> 0;
    const rest = {
      gradient: parent.gradient - sums.gradient,
      hessian: parent.hessian - sums.hessian,
      count: parent.count - sums.count,
    };
    const left = newLeaf(sums, first, middle, depth + 1);
    const right = newLeaf(rest, middle, end, depth + 1);
    leaves[index] = left;
    leaves.push(right);
    if (leaves.length === this.layout.recipe.leaves || !(this.maySplit(left) || this.maySplit(right))) return;

    // Only the smaller side is read. The larger is what remains of the parent.
    const smaller = middle - first < end - middle ? left : right;
    const larger = smaller === left ? right : left;
    this.fillHistogram(smaller, leaves.length - 1);
    larger.histogram = parent.histogram;
    this.kernel.subtractHistogram(larger.histogram, smaller.histogram, this.histogramBytes);
    if (this.maySplit(left)) this.finder.rate(left);
    if (this.maySplit(right)) this.finder.rate(right);
  }

  private maySplit(leaf: Leaf): boolean {
    const { recipe } = this.layout;
    return leaf.depth < recipe.depth && leaf.count >= 2 * recipe["min-leaf"] && leaf.end - leaf.first > RECORD_BYTES;
  }

  private fillHistogram(leaf: Leaf, place: number): void {
    const { layout, kernel, histogramBytes } = this;
    leaf.histogram = this.space.histograms + place * histogramBytes;
    if (layout.entryBytes === 2)
      kernel.addNarrowRows(leaf.first, leaf.end, layout.starts, leaf.histogram, histogramBytes);
    else kernel.addWideRows(leaf.first, leaf.end, layout.starts, leaf.histogram, histogramBytes);
    const groupCount = layout.slots.groups.length / GROUP_WORDS;
    kernel.completeHistogram(leaf.histogram, layout.groups, groupCount, leaf.gradient, leaf.hessian);
  }
}
