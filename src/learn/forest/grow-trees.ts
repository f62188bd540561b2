import { deriveSeed, Random } from "../../core/random.ts";
import type { Trees } from "../../model/trees/nodes.ts";
import { Grower } from "./grower.ts";
import { type ForestPlan, squareRootOf } from "./plan.ts";
import { loadRanker, type Ranker } from "./rankers.ts";
import type { Workspace } from "./workspace.ts";

export interface ForestJob {
  readonly workspace: Workspace;
  readonly plan: ForestPlan;
  readonly seed: number;
  /** In shared memory: the index of the next tree that no thread has claimed. */
  readonly next: Int32Array;
}

export interface GrownTree {
  readonly index: number;
  readonly tree: Trees;
  readonly gains: Float32Array;
  readonly accuracy?: number;
}

function growTree(grower: Grower, plan: ForestPlan, random: Random, ranker?: Ranker): Omit<GrownTree, "index"> {
  const { featureCount } = grower.workspace;
  grower.drawSample(random.int32());
  let features = random.shuffle(Array.from({ length: featureCount }, (_, feature) => feature));
  if (ranker && plan.ranking) {
    const scores = ranker(grower, random);
    features.sort((a, b) => scores[b] - scores[a]);
    features = random.shuffle(features.slice(0, Math.max(1, Math.round(plan.ranking.keep * featureCount))));
  }
  const drawn = plan.features || squareRootOf(featureCount);
  const gains = grower.grow({
    seed: random.int32(),
    features: plan.draw === "tree" ? features.slice(0, drawn) : features,
    featuresPerNode: drawn,
    depth: plan.depth,
    minLeaf: plan["min-leaf"],
    splitRows: plan["split-rows"],
    randomCuts: plan.randomCuts,
    outOfBag: plan.vote === "out-of-bag",
  });
  return { tree: grower.tree(), gains, accuracy: grower.outOfBagAccuracy() };
}

/** Claims and grows trees until none is left. A tree depends on its index alone, not on the thread that grows it. */
export async function* growTrees({ workspace, plan, seed, next }: ForestJob, thread: number): AsyncIterable<GrownTree> {
  const grower = new Grower(workspace, thread);
  const ranker = plan.ranking && (await loadRanker(plan.ranking));
  for (let index = Atomics.add(next, 0, 1); index < plan.trees; index = Atomics.add(next, 0, 1)) {
    yield { index, ...growTree(grower, plan, new Random(deriveSeed(seed, index)), ranker) };
  }
}
