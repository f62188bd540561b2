import { spawnSync } from "node:child_process";
import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";

const CALM_SAMPLES = 3;
const SAMPLE_GAP_MS = 600;

/** The processes of this session that are running or waiting for a core. */
const runnable = (): number => Number(spawnSync("pgrep", ["--count", "--runstates", "R", "--session", "0"]).stdout);

let last = Promise.resolve();

/** Lets runs start one by one, and only while the cores keep up, since programs that wait for them lose their true pace. */
export function waitForTurn(): Promise<void> {
  last = last.then(async () => {
    for (let calm = 0; calm < CALM_SAMPLES; calm = runnable() <= availableParallelism() ? calm + 1 : 0) {
      await sleep(SAMPLE_GAP_MS);
    }
  });
  return last;
}
