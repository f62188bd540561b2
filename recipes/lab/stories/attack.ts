import { Dice } from "../../../generator/dice.ts";
import { type Run, sleep } from "../rig/run.ts";
import type { Service } from "../scenario.ts";

/** Plays an attack. In a third of runs, innocent clients use the service before it and while it lasts. */
export async function attack(run: Run, { visit }: Pick<Service, "visit">, play: () => Promise<unknown>): Promise<void> {
  const { innocents } = run.note({ innocents: run.chance(0.35) ? run.whole(1, 4) : 0 });
  const slowness = Math.max(1, run.seconds / 200);
  const lead = innocents > 0 ? run.between(15, 40) : 0;
  let attacking = true;
  for (let count = 0; count < innocents; count++) {
    const client = await run.client(visit.program);
    const interval = run.scale(1, 10) * slowness;
    const dice = new Dice(run.random.int32());
    const pause = (): Promise<void> => sleep(interval * dice.between(0.5, 1.5));
    await client.sh(visit.command);
    const keepVisiting = async (): Promise<void> => {
      for (await pause(); attacking; await pause()) await client.attempt(visit.command, 15);
    };
    void keepVisiting();
  }
  await sleep(lead);
  await play();
  run.endAttack();
  attacking = false;
}
