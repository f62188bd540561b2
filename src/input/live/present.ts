const MOST_AHEAD_MS = 5000;
const MOST_BEHIND_MS = 120_000;

/** Whether traffic with this time, in microseconds, was captured while this process ran. A recording never was. */
export function isSinceStart(time: number): boolean {
  const now = Date.now();
  // Counted back from now, since the clock may have been set after the start.
  return time / 1000 >= now - performance.now() && time / 1000 <= now + MOST_AHEAD_MS;
}

/** Whether traffic with this time is happening now. */
export function isPresent(time: number): boolean {
  return isSinceStart(time) && time / 1000 >= Date.now() - MOST_BEHIND_MS;
}
