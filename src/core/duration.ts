import { InputError } from "./errors.ts";

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };

/** In seconds. A bare number is refused, since tools disagree on its unit. */
export function parseDuration(text: string): number {
  const [, count, unit] = /^(\d+(?:\.\d+)?) ?(s|sec|seconds?|m|min|minutes?|h|hours?|d|days?)$/.exec(text.trim()) ?? [];
  const seconds = unit ? Number(count) * UNIT_SECONDS[unit[0]] : 0;
  if (seconds < 1)
    throw new InputError(`"${text}" is not a duration of a second or more; write it like 90s, 10m or 7d`);
  return seconds;
}
