import { deriveSeed } from "../../core/random.ts";
import { SET_WORDS } from "../../model/trees/bins.ts";
import { gatherBytes } from "../../model/trees/distinct-rows.ts";
import type { Trees } from "../../model/trees/nodes.ts";
import { gather, rowsWhere } from "../../table/arrays.ts";
import { type KernelGlobals, setGlobals } from "../../wasm/globals.ts";
import { loadKernel } from "../../wasm/load.ts";
import type { BinnedSet } from "../trees/binned-set.ts";
import { type Addresses, MAX_DEPTH, type Workspace } from "./workspace.ts";

type Counter = "nodeCount" | "setCount" | "leafCount" | "termCount" | "outOfBagWeight" | "outOfBagRight";
type Global = keyof Addresses | Counter | "rowCount" | "featureCount" | "stratumCount";
type Kernel = KernelGlobals<Global> & {
  drawSample(seed: number): number;
  growTree(...options: (number | boolean)[]): void;
};

/** A leaf's minimum is counted among the probed rows, so they must be many times that minimum. */
const PROBES_PER_LEAF_ROW = 64;
const ALL_ROWS = 2 ** 31 - 1;

export interface TreeOptions {
  readonly seed: number;
  readonly features: readonly number[];
  readonly featuresPerNode: number;
  /** 0 for no limit. */
  readonly depth: number;
  readonly minLeaf: number;
  /** 0 for all. */
  readonly splitRows: number;
  readonly randomCuts?: boolean;
  /** Learn from a random half of the sample. */
  readonly halfSample?: boolean;
  readonly outOfBag?: boolean;
}

/** One thread's handle on the kernel. It holds one sample and one tree at a time. */
export class Grower {
  readonly workspace: Workspace;
  private readonly kernel: Kernel;
  private readonly at: Addresses;
  private readonly buffer: ArrayBufferLike;

  constructor(workspace: Workspace, thread: number) {
    const { memory, rowCount, featureCount, stratumCount } = workspace;
    this.workspace = workspace;
    this.kernel = loadKernel<Kernel>("forest", memory);
    this.at = workspace.threads[thread];
    this.buffer = memory.buffer;
    setGlobals(this.kernel, { ...this.at, rowCount, featureCount, stratumCount });
  }

  drawSample(seed: number): void {
    // A small share of a tiny table can come out empty.
    for (let attempt = 0; this.kernel.drawSample(deriveSeed(seed, attempt)) === 0; ) attempt++;
  }

  /** A copy of the drawn rows, for a learner that does not run in this kernel. */
  sample(): Omit<BinnedSet, "groups"> {
    const { buffer, at } = this;
    const { rowCount, bins, classCount } = this.workspace;
    const draws = new Int32Array(buffer, at.draws, rowCount);
    const rows = rowsWhere(rowCount, (row) => draws[row] > 0);
    const counts = gather(draws, rows);
    const columnOf = (feature: number) => new Uint8Array(buffer, at.columns + feature * rowCount, rowCount);
    return {
      rows: rows.length,
      bins,
      classCount,
      counts,
      columns: bins.map((_, feature) => gatherBytes(columnOf(feature), rows, new Uint8Array(rows.length))),
      labels: gather(new Int32Array(buffer, at.labels, rowCount), rows),
      weights: gather(new Float32Array(buffer, at.copyWeights, rowCount), rows).map((each, row) => each * counts[row]),
    };
  }

  /** Grows a tree on the sample and returns each feature's decrease in impurity. */
  grow(options: TreeOptions): Float32Array {
    const { features, minLeaf, splitRows } = options;
    new Int32Array(this.buffer, this.at.offered, features.length).set(features);
    this.kernel.growTree(
      options.seed,
      features.length,
      options.featuresPerNode,
      options.depth || MAX_DEPTH,
      minLeaf,
      splitRows > 0 ? Math.max(splitRows, PROBES_PER_LEAF_ROW * (minLeaf - 1)) : ALL_ROWS,
      options.randomCuts ?? false,
      options.halfSample ?? false,
      options.outOfBag ?? false,
    );
    return new Float32Array(this.buffer, this.at.gains, this.workspace.featureCount).slice();
  }

  /** A copy of the last tree. Each leaf holds its classes' shares. */
  tree(): Trees {
    const { buffer, at, kernel } = this;
    return {
      nodes: new Uint32Array(buffer, at.nodes, kernel.nodeCount.value).slice(),
      sets: new Uint32Array(buffer, at.sets, kernel.setCount.value * SET_WORDS).slice(),
      covers: new Float32Array(buffer, at.covers, kernel.leafCount.value).slice(),
      classes: new Uint16Array(buffer, at.termClasses, kernel.termCount.value).slice(),
      values: new Float32Array(buffer, at.termValues, kernel.termCount.value).slice(),
    };
  }

  /** The last tree's accuracy on the rows of which it saw no copy, if it was scored on any. */
  outOfBagAccuracy(): number | undefined {
    const { outOfBagRight, outOfBagWeight } = this.kernel;
    return outOfBagWeight.value > 0 ? outOfBagRight.value / outOfBagWeight.value : undefined;
  }
}
