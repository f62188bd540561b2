import { type PoolCall, runPoolWorker } from "../../core/worker-pool.ts";
import { Grower } from "./grower.ts";
import type { Layout } from "./layout.ts";

export function help({ control, job }: PoolCall<{ layout: Layout; thread: number }>): void {
  runPoolWorker(control, new Grower(job.layout, job.thread).perform);
}
