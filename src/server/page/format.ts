import { scaled } from "../../core/format-count.ts";
import { formatMicroseconds } from "../../core/time.ts";

/** Like `125k`, or with a unit `125 kbit/s`. */
export function metric(value: number, unit = ""): string {
  return scaled(value, unit && " ") + unit;
}

/** In UTC, as everywhere in Weir. */
export const dateOf = (time: number): string => formatMicroseconds(time * 1000).slice(0, 10);
export const clockOf = (time: number): string => formatMicroseconds(time * 1000).slice(11, 19);
export const momentOf = (time: number): string => `${dateOf(time)} ${clockOf(time)}`;

export function percentOf(share: number): string {
  return share < 0.01 ? "<1%" : `${Math.round(share * 100)}%`;
}

/** The server's messages are phrases, as the command prints them. They may start with a file's name, so case stays. */
export function sentence(phrase: string): string {
  return /[.?]$/.test(phrase) ? phrase : `${phrase}.`;
}
