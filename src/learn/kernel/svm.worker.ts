import { fitPairs, type PairFit } from "./fit-pairs.ts";
import type { SvmJob } from "./svm-job.ts";

export function help({ job, thread }: { job: SvmJob; thread: number }): Promise<PairFit[]> {
  return fitPairs(job, thread);
}
