import { type PoolCall, runPoolWorker } from "../../core/worker-pool.ts";
import { attachMachine } from "../../model/neural/arena.ts";
import { planTraining } from "./plan.ts";
import { type Invitation, Stepper } from "./stepper.ts";

export function helpTraining({ control, job: { job, memory, orders } }: PoolCall<Invitation>): void {
  runPoolWorker(control, new Stepper(job, planTraining(job), attachMachine(memory), { orders }).perform);
}
