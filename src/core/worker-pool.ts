import type { RunOptions } from "./run-options.ts";
import { runInWorker } from "./workers.ts";

// Places in the shared control array, a cache line apart. The counters are only compared for equality, so they may wrap.
const CLAIMED = 0;
const OFFERED = 16;
/** What to add to a claim to get its task's number. */
const SHIFT = 17;
const CLOSED = 18;
const FINISHED = 32;
const FAILED = 33;
/** Waking a thread takes longer than most waits last, so a thread looks this often before it sleeps. */
const SPINS = 20_000;
/** After a helper has held it up, as happens on a busy machine, the leader works alone for this many times as long. */
const ALONE_FACTOR = 4;

type Perform = (task: number) => void;

function awaitChange(control: Int32Array, index: number, seen: number): void {
  for (let spin = 0; spin < SPINS; spin++) if (Atomics.load(control, index) !== seen) return;
  Atomics.wait(control, index, seen);
}

/** Returns how many tasks had been offered when none was left. */
function claimTasks(control: Int32Array, perform: Perform): number {
  for (;;) {
    const claim = Atomics.load(control, CLAIMED);
    if (claim === Atomics.load(control, OFFERED) || Atomics.load(control, CLOSED)) return claim;
    if (Atomics.compareExchange(control, CLAIMED, claim, claim + 1) !== claim) continue;
    perform((claim + control[SHIFT]) | 0);
    Atomics.add(control, FINISHED, 1);
    Atomics.notify(control, FINISHED);
  }
}

/** Raises `flag`, and moves `counter` so that a thread about to sleep on it cannot miss the news. */
function announce(control: Int32Array, flag: number, counter: number): void {
  Atomics.store(control, flag, 1);
  Atomics.add(control, counter, 1);
  Atomics.notify(control, counter);
}

/** What a helper's worker function receives. It passes `control` to `runPoolWorker`. */
export interface PoolCall<Job> {
  readonly control: Int32Array;
  readonly job: Job;
}

/** Returns when the pool is closed. */
export function runPoolWorker(control: Int32Array, perform: Perform): void {
  try {
    for (let seen = claimTasks(control, perform); !Atomics.load(control, CLOSED); seen = claimTasks(control, perform)) {
      awaitChange(control, OFFERED, seen);
    }
  } catch (error) {
    announce(control, FAILED, FINISHED);
    throw error;
  }
}

export interface PoolOptions extends Pick<RunOptions, "onNotice"> {
  /** A batch's tasks take equally long, so a long wait for one means that its helper has lost its core. */
  readonly evenTasks?: boolean;
}

/**
 * Threads that work through batches of short tasks over shared memory. The calling thread works too and never waits
 * for a helper to start, so a shortage of threads costs only speed.
 */
export class WorkerPool {
  private readonly control = new Int32Array(new SharedArrayBuffer(256));
  private readonly helpers: Promise<unknown>[] = [];
  private aloneUntil = 0;

  constructor(
    private readonly perform: Perform,
    private readonly options: PoolOptions = {},
  ) {}

  /** Starts a helper: the function `name` of `MODULE.worker.ts`, which takes a `PoolCall`. */
  addWorker(module: string, name: string, job: unknown): void {
    const helper = runInWorker(module, name, { control: this.control, job });
    helper.catch((error: Error) => this.options.onNotice?.(`A training thread stopped: ${error.message}`));
    this.helpers.push(helper);
  }

  /** Returns when the `count` tasks numbered from `first` have all been done. */
  run(count: number, first = 0): void {
    if (count > 1 && this.helpers.length > 0 && performance.now() >= this.aloneUntil) this.share(count, first);
    else for (let task = first; task < first + count; task++) this.perform(task);
  }

  /** Call it however the work ends. If a helper failed in a task, it rejects with that helper's error. */
  async close(): Promise<void> {
    announce(this.control, CLOSED, OFFERED);
    if (Atomics.load(this.control, FAILED)) await Promise.all(this.helpers);
  }

  private share(count: number, first: number): void {
    const { control } = this;
    const start = performance.now();
    const end = (control[OFFERED] + count) | 0;
    control[SHIFT] = first - control[OFFERED];
    Atomics.store(control, OFFERED, end);
    Atomics.notify(control, OFFERED);
    claimTasks(control, this.perform);
    const ownEnd = performance.now();
    for (let seen = Atomics.load(control, FINISHED); ; seen = Atomics.load(control, FINISHED)) {
      if (Atomics.load(control, FAILED)) throw new Error("a training thread failed");
      if (seen === end) break;
      awaitChange(control, FINISHED, seen);
    }
    if (!this.options.evenTasks) return;
    const now = performance.now();
    this.aloneUntil = now + ALONE_FACTOR * (now - ownEnd - (ownEnd - start));
  }
}
