import { setImmediate } from "node:timers/promises";
import { runInWorker, threadCount } from "../../core/workers.ts";
import { TreeEnsemble } from "../../model/trees/ensemble.ts";
import { joinTrees } from "../../model/trees/nodes.ts";
import { sharedArray } from "../../table/arrays.ts";
import type { FitContext, TrainingSet } from "../learner.ts";
import { binTrainingSet } from "../trees/binned-set.ts";
import { type ForestJob, type GrownTree, growTrees } from "./grow-trees.ts";
import { type ForestPlan, squareRootOf } from "./plan.ts";
import { createWorkspace, type Workspace } from "./workspace.ts";

/** Rows times trees times features in a draw: less work than this for a thread is over before it has started. */
const WORK_PER_THREAD = 2e6;

async function growOnAllThreads(job: ForestJob, { signal, onProgress }: FitContext): Promise<GrownTree[]> {
  const total = job.plan.trees;
  const helpers = Promise.all(
    job.workspace.threads.slice(1).map((_, at) => runInWorker<GrownTree[]>("forest", "grow", { job, thread: at + 1 })),
  );
  // Their failure matters only if their trees are waited for.
  helpers.catch(() => {});
  const grown: GrownTree[] = [];
  try {
    for await (const tree of growTrees(job, 0)) {
      grown.push(tree);
      onProgress?.({ task: "Growing trees", done: tree.index + 1, total });
      await setImmediate();
      signal?.throwIfAborted();
    }
  } finally {
    Atomics.store(job.next, 0, total);
  }
  const all = grown.length < total ? grown.concat(...(await helpers)) : grown;
  return all.sort((a, b) => a.index - b.index);
}

/** Each tree's share of the vote. One that could not be scored counts as the mean of the others. */
function voteShares(grown: readonly GrownTree[]): number[] {
  const scored = grown.flatMap(({ accuracy }) => accuracy ?? []);
  const mean = scored.reduce((sum, accuracy) => sum + accuracy, 0) / scored.length;
  return grown.map(({ accuracy = mean }) => (mean > 0 ? accuracy / mean : 1) / grown.length);
}

function scale(values: Float32Array, factor: number): void {
  for (let at = 0; at < values.length; at++) values[at] *= factor;
}

function assemble(grown: readonly GrownTree[], { bins, classCount }: Workspace): TreeEnsemble {
  const gains = new Float32Array(bins.length);
  for (const [at, share] of voteShares(grown).entries()) {
    scale(grown[at].tree.values, share);
    for (let feature = 0; feature < gains.length; feature++) gains[feature] += share * grown[at].gains[feature];
  }
  const trees = joinTrees(grown.map(({ tree }) => tree));
  return new TreeEnsemble({ bins, trees, gains, base: new Float32Array(classCount), link: "none" });
}

export async function fitForest(data: TrainingSet, plan: ForestPlan, context: FitContext): Promise<TreeEnsemble> {
  context.signal?.throwIfAborted();
  const { rows, columns } = data.features;
  const worthwhile = Math.ceil((rows * plan.trees * (plan.features || squareRootOf(columns.length))) / WORK_PER_THREAD);
  const threads = Math.max(1, Math.min(threadCount(context), plan.trees, worthwhile));
  for (let helper = 1; helper < threads; helper++) runInWorker("forest", "prepare", null).catch(() => {});
  // Lets the helpers start while this thread bins.
  await setImmediate();
  const sampling = { share: plan.sample, bootstrap: plan.bootstrap };
  const workspace = createWorkspace(binTrainingSet(data, plan.bins), sampling, threads);
  const grown = await growOnAllThreads(
    { workspace, plan, seed: context.seed, next: sharedArray(Int32Array, 1) },
    context,
  );
  for (const { accuracy } of grown) if (accuracy !== undefined) context.record?.("out-of-bag accuracy", accuracy);
  return assemble(grown, workspace);
}
