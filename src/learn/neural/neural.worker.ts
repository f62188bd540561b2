import { type PoolCall, runPoolWorker } from "../../core/worker-pool.ts";
import { attachMachine } from "../../model/neural/arena.ts";
import { planTraining } from "./plan.ts";
import { Stepper, type WorkerSetup } from "./stepper.ts";

export function helpTraining({ control, job: { job, memory, orders } }: PoolCall<WorkerSetup>): void {
  runPoolWorker(control, new Stepper(job, planTraining(job), attachMachine(memory), { orders }).perform);
}
