import { runInWorker } from "./workers.ts";

const CLAIMED = 0;
const OFFERED = 16;
const FINISHED = 32;
const FAILED = 48;
const DISMISSED = -1;
/** Waking a thread takes longer than most waits last, so a thread looks this often before it sleeps. */
const SPINS = 5000;

function awaitChange(board: Int32Array, index: number, seen: number): void {
  for (let spin = 0; spin < SPINS; spin++) if (Atomics.load(board, index) !== seen) return;
  Atomics.wait(board, index, seen);
}

/** Returns how many tasks had been offered when none was left. */
function claimTasks(board: Int32Array, perform: (task: number) => void): number {
  for (;;) {
    const offered = Atomics.load(board, OFFERED);
    const task = Atomics.load(board, CLAIMED);
    if (task >= offered) return offered;
    if (Atomics.compareExchange(board, CLAIMED, task, task + 1) !== task) continue;
    try {
      perform(task);
    } catch (error) {
      Atomics.store(board, FAILED, 1);
      throw error;
    } finally {
      Atomics.add(board, FINISHED, 1);
      Atomics.notify(board, FINISHED);
    }
  }
}

/** What a helper's worker function receives. It passes `board` to `serveCrew`. */
export interface CrewCall<Job> {
  readonly board: Int32Array;
  readonly job: Job;
}

export function serveCrew(board: Int32Array, perform: (task: number) => void): void {
  for (let offered = claimTasks(board, perform); offered !== DISMISSED; offered = claimTasks(board, perform)) {
    awaitChange(board, OFFERED, offered);
  }
}

/**
 * Threads that work through batches of short tasks over shared memory. Tasks are numbered from 0 across all batches.
 * The calling thread works too and never waits for a helper to start, so a busy pool costs only speed.
 */
export class Crew {
  private readonly board = new Int32Array(new SharedArrayBuffer(256));
  private readonly helpers: Promise<unknown>[] = [];

  /** Starts a helper: the function `name` of `MODULE.worker.ts`, which takes a `CrewCall`. */
  hire(module: string, name: string, job: unknown): void {
    const helper = runInWorker(module, name, { board: this.board, job });
    helper.catch(() => {}); // `run` reports the failure if it cost a task.
    this.helpers.push(helper);
  }

  /** Offers the next `count` tasks, and resolves when all of them are done. */
  async run(count: number, perform: (task: number) => void): Promise<void> {
    const { board } = this;
    const offered = Atomics.add(board, OFFERED, count) + count;
    Atomics.notify(board, OFFERED);
    claimTasks(board, perform);
    for (let finished = Atomics.load(board, FINISHED); finished < offered; finished = Atomics.load(board, FINISHED)) {
      awaitChange(board, FINISHED, finished);
    }
    if (Atomics.load(board, FAILED)) await Promise.all(this.helpers);
  }

  dismiss(): void {
    Atomics.store(this.board, OFFERED, DISMISSED);
    Atomics.notify(this.board, OFFERED);
  }
}
