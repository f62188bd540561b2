import type { RunOptions } from "./run-options.ts";
import { runInWorker } from "./workers.ts";

// Places on the board, a cache line apart. The counters are only compared for equality, so they may wrap.
const CLAIMED = 0;
const OFFERED = 16;
/** What to add to a claim to get its task's number. */
const SHIFT = 17;
const DISMISSED = 18;
const FINISHED = 32;
const FAILED = 33;
/** Waking a thread takes longer than most waits last, so a thread looks this often before it sleeps. */
const SPINS = 20_000;
/** After a helper has held it up, as happens on a busy machine, the leader works alone for this many times as long. */
const ALONE_FACTOR = 4;

type Perform = (task: number) => void;

function awaitChange(board: Int32Array, index: number, seen: number): void {
  for (let spin = 0; spin < SPINS; spin++) if (Atomics.load(board, index) !== seen) return;
  Atomics.wait(board, index, seen);
}

/** Returns how many tasks had been offered when none was left. */
function claimTasks(board: Int32Array, perform: Perform): number {
  for (;;) {
    const claim = Atomics.load(board, CLAIMED);
    if (claim === Atomics.load(board, OFFERED) || Atomics.load(board, DISMISSED)) return claim;
    if (Atomics.compareExchange(board, CLAIMED, claim, claim + 1) !== claim) continue;
    perform((claim + board[SHIFT]) | 0);
    Atomics.add(board, FINISHED, 1);
    Atomics.notify(board, FINISHED);
  }
}

/** Raises `flag`, and moves `counter` so that a thread about to sleep on it cannot miss the news. */
function announce(board: Int32Array, flag: number, counter: number): void {
  Atomics.store(board, flag, 1);
  Atomics.add(board, counter, 1);
  Atomics.notify(board, counter);
}

/** What a helper's worker function receives. It passes `board` to `serveCrew`. */
export interface CrewCall<Job> {
  readonly board: Int32Array;
  readonly job: Job;
}

/** Returns when the crew is dismissed. */
export function serveCrew(board: Int32Array, perform: Perform): void {
  try {
    for (let seen = claimTasks(board, perform); !Atomics.load(board, DISMISSED); seen = claimTasks(board, perform)) {
      awaitChange(board, OFFERED, seen);
    }
  } catch (error) {
    announce(board, FAILED, FINISHED);
    throw error;
  }
}

export interface CrewOptions extends Pick<RunOptions, "onNotice"> {
  /** A batch's tasks take equally long, so a long wait for one means that its helper has lost its core. */
  readonly evenTasks?: boolean;
}

/**
 * Threads that work through batches of short tasks over shared memory. The calling thread works too and never waits
 * for a helper to start, so a busy pool costs only speed.
 */
export class Crew {
  private readonly board = new Int32Array(new SharedArrayBuffer(256));
  private readonly helpers: Promise<unknown>[] = [];
  private aloneUntil = 0;

  constructor(
    private readonly perform: Perform,
    private readonly options: CrewOptions = {},
  ) {}

  /** Starts a helper: the function `name` of `MODULE.worker.ts`, which takes a `CrewCall`. */
  hire(module: string, name: string, job: unknown): void {
    const helper = runInWorker(module, name, { board: this.board, job });
    helper.catch((error: Error) => this.options.onNotice?.(`A training thread stopped: ${error.message}`));
    this.helpers.push(helper);
  }

  /** Returns when the `count` tasks numbered from `first` have all been done. */
  run(count: number, first = 0): void {
    if (count > 1 && this.helpers.length > 0 && performance.now() >= this.aloneUntil) this.share(count, first);
    else for (let task = first; task < first + count; task++) this.perform(task);
  }

  /** Call it however the work ends. If a helper failed in a task, it rejects with that helper's error. */
  async dismiss(): Promise<void> {
    announce(this.board, DISMISSED, OFFERED);
    if (Atomics.load(this.board, FAILED)) await Promise.all(this.helpers);
  }

  private share(count: number, first: number): void {
    const { board } = this;
    const start = performance.now();
    const end = (board[OFFERED] + count) | 0;
    board[SHIFT] = first - board[OFFERED];
    Atomics.store(board, OFFERED, end);
    Atomics.notify(board, OFFERED);
    claimTasks(board, this.perform);
    const ownEnd = performance.now();
    for (let seen = Atomics.load(board, FINISHED); ; seen = Atomics.load(board, FINISHED)) {
      if (Atomics.load(board, FAILED)) throw new Error("a training thread failed");
      if (seen === end) break;
      awaitChange(board, FINISHED, seen);
    }
    if (!this.options.evenTasks) return;
    const now = performance.now();
    this.aloneUntil = now + ALONE_FACTOR * (now - ownEnd - (ownEnd - start));
  }
}
