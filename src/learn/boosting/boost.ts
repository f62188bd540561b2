import { pacer } from "../../core/pacer.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { WorkerPool } from "../../core/worker-pool.ts";
import { threadCount } from "../../core/workers.ts";
import { TreeEnsemble } from "../../model/trees/ensemble.ts";
import { classWeights } from "../training-set.ts";
import { Collector } from "./collector.ts";
import { blockCount, Grower } from "./grower.ts";
import { type Layout, layOut } from "./layout.ts";
import { loadRows } from "./load-rows.ts";
import type { Recipe } from "./parameters.ts";
import type { Rows } from "./slots.ts";

/** The probability of a class that has no rows. */
const ABSENT_PRIOR = 1e-15;
/** Cells times trees that repay starting one more thread. */
const WORK_PER_THREAD = 6e7;

function classPriors(set: Rows): Float64Array {
  const totals = classWeights(set);
  const total = totals.reduce((sum, weight) => sum + weight, 0);
  return totals.map((weight) => (weight > 0 ? weight / total : ABSENT_PRIOR));
}

function prepare(set: Rows, recipe: Recipe, threads: number): { layout: Layout; priors: Float64Array } {
  const priors = classPriors(set);
  const present = [...priors.keys()].filter((label) => priors[label] !== ABSENT_PRIOR);
  // Of two classes only one needs trees, and one alone needs none.
  const classes = present.length > 2 ? present : present.slice(1);
  const worthwhile = Math.ceil((set.rows * set.bins.length * classes.length * recipe.rounds) / WORK_PER_THREAD);
  const layout = layOut(set, recipe, classes, Math.min(threads, worthwhile));
  loadRows(layout, set, priors);
  return { layout, priors };
}

export async function boost(set: Rows, recipe: Recipe, run: RunOptions): Promise<TreeEnsemble> {
  const { layout, priors } = prepare(set, recipe, threadCount(run));
  const { perform } = new Grower(layout, 0);
  const collector = new Collector(layout, set.bins.length);
  const pool = new WorkerPool(perform, { onNotice: run.onNotice });
  try {
    for (let thread = 1; thread < layout.workspaces.length; thread++)
      pool.addWorker("boosting", "help", { layout, thread });
    const pace = pacer(run.signal);
    const [trees, blocks] = [layout.classes.length, blockCount(layout)];
    for (let round = 1; round <= recipe.rounds; round++) {
      await pace();
      const first = (round - 1) * (trees + blocks);
      pool.run(trees, first);
      collector.collectRound();
      if (round < recipe.rounds) pool.run(blocks, first + trees);
      run.onProgress?.({ task: "Boosting", done: round, total: recipe.rounds });
    }
  } finally {
    await pool.close();
  }
  const base = Float32Array.from(priors, Math.log);
  return new TreeEnsemble({
    bins: set.bins,
    trees: collector.writer.finish(),
    base,
    link: "softmax",
    gains: collector.gains,
  });
}

/** Each feature's gain over a short run on the calling thread. */
export function boostedGains(set: Rows, recipe: Recipe): Float32Array {
  const { layout } = prepare(set, recipe, 1);
  const { perform } = new Grower(layout, 0);
  const collector = new Collector(layout, set.bins.length);
  const tasks = layout.classes.length + blockCount(layout);
  for (let round = 0; round < recipe.rounds; round++) {
    for (let task = 0; task < tasks; task++) perform(round * tasks + task);
    collector.collectRound();
  }
  return collector.gains;
}
