import { attachMachine } from "../../model/neural/arena.ts";
import { planTraining } from "./plan.ts";
import { type Invitation, Stepper } from "./stepper.ts";

export function helpTraining(invitation: Invitation): void {
  const { job, memory } = invitation;
  new Stepper(job, planTraining(job), attachMachine(memory), invitation).crew.help();
}
