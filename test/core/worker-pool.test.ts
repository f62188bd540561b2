import { Worker } from "node:worker_threads";
import { expect, it, vi } from "vitest";
import { WorkerPool } from "../../src/core/worker-pool.ts";

const DONE_BY_HELPER = 0;
/** Counts each task at its number, or fails if its job says so. */
const HELPER = `
  const { workerData: { control, job } } = require("node:worker_threads");
  require("tsx/cjs/api").require(${JSON.stringify(`${import.meta.dirname}/../../src/core/worker-pool.ts`)}, __filename)
    .runPoolWorker(control, (task) => {
      Atomics.add(job.counts, ${DONE_BY_HELPER}, 1);
      Atomics.notify(job.counts, ${DONE_BY_HELPER});
      if (job.fails) throw new Error("out of luck");
      Atomics.add(job.counts, task, 1);
    });`;

const ended = [];
vi.mock("../../src/core/workers.ts", () => ({
  runInWorker(_module, _name, workerData) {
    const worker = new Worker(HELPER, { eval: true, workerData });
    ended.push(new Promise((resolve, reject) => worker.on("exit", resolve).on("error", reject)));
    return ended.at(-1);
  },
}));

/** A pool whose leader does nothing until its helper has taken a task. */
function crewWithHelper(fails) {
  const counts = new Int32Array(new SharedArrayBuffer(4 * 5001));
  const pool = new WorkerPool((task) => {
    Atomics.wait(counts, DONE_BY_HELPER, 0, 20_000);
    Atomics.add(counts, task, 1);
  });
  pool.addWorker("any", "any", { counts, fails });
  return { pool, counts };
}

it("does each task once, under its number, and lets its helper go", async () => {
  const { pool, counts } = crewWithHelper(false);
  for (let first = 1; first <= 5000; first += 5) {
    pool.run(4, first);
    pool.run(1, first + 4);
    expect([...counts.subarray(first, first + 5)]).toEqual([1, 1, 1, 1, 1]);
  }
  await pool.close();
  expect(await ended.at(-1)).toBe(0);
  expect(counts[DONE_BY_HELPER]).toBeGreaterThan(0);
  expect(new Set(counts.subarray(1))).toEqual(new Set([1]));
});

it("stops with a helper's own error when it fails in a task", async () => {
  const { pool } = crewWithHelper(true);
  expect(() => pool.run(4, 1)).toThrow(/thread failed/);
  await expect(pool.close()).rejects.toThrow("out of luck");
});
