import { type CrewCall, serveCrew } from "../../core/crew.ts";
import { attachMachine } from "../../model/neural/arena.ts";
import { planTraining } from "./plan.ts";
import { type Invitation, Stepper } from "./stepper.ts";

export function helpTraining({ board, job: { job, memory, orders } }: CrewCall<Invitation>): void {
  serveCrew(board, new Stepper(job, planTraining(job), attachMachine(memory), { orders }).perform);
}
