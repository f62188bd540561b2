import { setImmediate } from "node:timers/promises";
import type { RunOptions } from "../core/run-options.ts";

/** Options that pass on each notice only the first time. */
export function noticingOnce({ signal, threads, onProgress, onNotice }: RunOptions): RunOptions {
  const told = new Set<string>();
  const tellOnce = (notice: string): void => {
    if (!told.has(notice)) onNotice?.(notice);
    told.add(notice);
  };
  return { signal, threads, onProgress, onNotice: tellOnce };
}

/** Runs many fits as one job: one progress bar, each notice once, and a chance to stop between fits. */
export class FitSeries {
  private started = 0;
  private readonly options: RunOptions;

  constructor(
    private readonly total: number,
    options: RunOptions,
  ) {
    this.options = noticingOnce(options);
  }

  /** The options for the next fit. */
  async next(task: string): Promise<RunOptions> {
    const { signal, onProgress } = this.options;
    // Ctrl-C is delivered only when the event loop turns.
    await setImmediate();
    signal?.throwIfAborted();
    const before = this.started++;
    let furthest = 0;
    onProgress?.({ task, done: before, total: this.total });
    return {
      ...this.options,
      onProgress: ({ done, total }) => {
        furthest = Math.max(furthest, total ? Math.min(1, done / total) : 0);
        onProgress?.({ task, done: before + furthest, total: this.total });
      },
    };
  }
}
