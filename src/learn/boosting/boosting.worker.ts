import { type CrewCall, serveCrew } from "../../core/crew.ts";
import { Grower } from "./grower.ts";
import type { Layout } from "./layout.ts";

export function help({ board, job }: CrewCall<{ layout: Layout; thread: number }>): void {
  serveCrew(board, new Grower(job.layout, job.thread).perform);
}
