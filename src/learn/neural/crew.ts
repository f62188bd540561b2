import { sharedArray } from "../../table/arrays.ts";

// Counters of tasks since the start. They are only compared for equality, so they may wrap.
const POSTED = 0;
const CLAIMED = 1;
const FINISHED = 2;
const ROUND_START = 3;
const DISMISSED = 4;
/** A round lasts well under a millisecond, about what waking a thread can take, so threads spin before they sleep. */
const SPINS = 20_000;
const SLEEP_MS = 100;
/** After a helper has held it up, as happens on a busy machine, the leader works alone for this many times as long. */
const ALONE_FACTOR = 4;

/**
 * Runs rounds of short tasks on whichever threads are present. The leader works too and waits only for tasks that a
 * helper has already begun, so helpers may join late or never.
 */
export class Crew {
  private aloneUntil = 0;

  constructor(
    private readonly runTask: (task: number) => void,
    readonly counters: Int32Array = sharedArray(Int32Array, 5),
  ) {}

  /** Returns when tasks 0 to `count` - 1 have all run. */
  lead(count: number): void {
    const start = performance.now();
    if (count === 1 || start < this.aloneUntil) {
      for (let task = 0; task < count; task++) this.runTask(task);
      return;
    }
    const { counters } = this;
    const end = (counters[POSTED] + count) | 0;
    counters[ROUND_START] = counters[POSTED];
    Atomics.store(counters, POSTED, end);
    Atomics.notify(counters, POSTED);
    this.takeTasks();
    const ownEnd = performance.now();
    for (let seen = Atomics.load(counters, FINISHED); seen !== end; seen = Atomics.load(counters, FINISHED)) {
      if (Atomics.load(counters, DISMISSED)) throw new Error("a training thread failed");
      this.awaitChange(FINISHED, seen);
    }
    const now = performance.now();
    this.aloneUntil = now + ALONE_FACTOR * (now - ownEnd - (ownEnd - start));
  }

  /** Returns when the crew is dismissed. */
  help(): void {
    try {
      while (!Atomics.load(this.counters, DISMISSED)) this.awaitChange(POSTED, this.takeTasks());
    } finally {
      this.dismiss();
    }
  }

  dismiss(): void {
    Atomics.store(this.counters, DISMISSED, 1);
    Atomics.notify(this.counters, POSTED);
  }

  /** Returns how many tasks had been posted when none was left. */
  private takeTasks(): number {
    const { counters } = this;
    for (;;) {
      const next = Atomics.load(counters, CLAIMED);
      if (next === Atomics.load(counters, POSTED)) return next;
      if (Atomics.compareExchange(counters, CLAIMED, next, next + 1) !== next) continue;
      this.runTask((next - counters[ROUND_START]) | 0);
      Atomics.add(counters, FINISHED, 1);
      Atomics.notify(counters, FINISHED);
    }
  }

  private awaitChange(counter: number, seen: number): void {
    for (let spin = 0; spin < SPINS; spin++) if (Atomics.load(this.counters, counter) !== seen) return;
    Atomics.wait(this.counters, counter, seen, SLEEP_MS);
  }
}
