import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";

const SAMPLES = 15;
const SAMPLE_GAP_MS = 100;
const MOST_RUNNABLE = 4 * availableParallelism();
/** On a machine that other work keeps busy, the lab still moves on this often. */
const LONGEST_WAIT_MS = 12_000;

async function runnableProcesses(): Promise<number> {
  let sum = 0;
  for (let sample = 0; sample < SAMPLES; sample++) {
    sum += Number(/(\d+)\//.exec(readFileSync("/proc/loadavg", "utf8"))?.[1]);
    await sleep(SAMPLE_GAP_MS);
  }
  return sum / SAMPLES;
}

let last = Promise.resolve();

/** Lets runs start one by one, and only while the cores keep up, since programs that wait for them lose their true pace. */
export function waitForTurn(): Promise<void> {
  last = last.then(async () => {
    const deadline = Date.now() + LONGEST_WAIT_MS;
    while ((await runnableProcesses()) > MOST_RUNNABLE && Date.now() < deadline);
  });
  return last;
}
