import { scaled } from "./format-count.ts";

/** Times are microseconds since 1970, UTC, which a double holds exactly until the year 2255. */
export const SECOND = 1e6;

/** `2026-01-02T03:04:05.123456`, in UTC. A damaged capture's times are held to the years that this can spell. */
export function formatMicroseconds(time: number): string {
  const held = Math.min(Math.max(Math.floor(time) || 0, 0), Date.UTC(9999, 0) * 1000);
  return `${new Date(held / 1000).toISOString().slice(0, 19)}.${`${held % SECOND}`.padStart(6, "0")}`;
}

export function formatDuration(seconds: number): string {
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 120) return `${scaled(seconds)} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${scaled(seconds / 3600)} h` : `${Math.round(seconds / 86_400)} days`;
}
