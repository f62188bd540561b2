/** Tasks that run side by side until one of them ends, or the signal aborts. */
export class TaskGroup {
  readonly signal: AbortSignal;
  private readonly stopper = new AbortController();
  private readonly tasks: Promise<unknown>[] = [];

  constructor(signal?: AbortSignal) {
    this.signal = AbortSignal.any([this.stopper.signal, ...(signal ? [signal] : [])]);
  }

  add(task: Promise<unknown>): void {
    const stop = (): void => this.stopper.abort();
    this.tasks.push(task);
    task.then(stop, stop);
  }

  /** Waits for all, those added meanwhile too, and throws the first one's failure. */
  async ended(): Promise<void> {
    for (const task of this.tasks) await task.catch(() => {});
    await Promise.all(this.tasks);
  }
}
