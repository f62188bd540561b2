import { setImmediate } from "node:timers/promises";

/** Short, because starting a worker thread takes several turns of the event loop. */
const PAUSE_EVERY_MS = 2;

/**
 * Returns a function for a long computation to await between its steps. Now and then it lets the event loop turn,
 * without which no signal could arrive, and it throws once `signal` is aborted.
 */
export function pacer(signal: AbortSignal | undefined): () => Promise<void> {
  let pauseAt = 0;
  return async () => {
    if (performance.now() >= pauseAt) {
      await setImmediate();
      pauseAt = performance.now() + PAUSE_EVERY_MS;
    }
    signal?.throwIfAborted();
  };
}
