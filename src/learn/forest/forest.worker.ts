import { type ForestJob, type GrownTree, growTrees } from "./grow-trees.ts";

/** Calling this starts a thread and loads this module into it. */
export function prepare(): void {}

export async function grow({ job, thread }: { job: ForestJob; thread: number }): Promise<GrownTree[]> {
  const grown: GrownTree[] = [];
  for await (const tree of growTrees(job, thread)) grown.push(tree);
  return grown;
}
