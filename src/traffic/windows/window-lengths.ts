import { SECOND } from "../../core/time.ts";
import { View } from "./window-key.ts";

export interface WindowLength {
  readonly seconds: number;
  /** A window is worth judging at this many conversations, requests or packets, or a mix that adds up to as much. */
  readonly conversations: number;
  readonly requests: number;
  readonly packets: number;
}

/** Each length divides the next, and all align to the clock, so that separate sensors cut time at the same points. */
export const WINDOW_LENGTHS: readonly WindowLength[] = [
  { seconds: 0.5, conversations: 30, requests: 60, packets: 500 },
  { seconds: 5, conversations: 15, requests: 100, packets: 1500 },
  { seconds: 60, conversations: 6, requests: 300, packets: 6000 },
];

/** The places in `WINDOW_LENGTHS`. */
export enum Length {
  tick = 0,
  fiveSeconds = 1,
  minute = 2,
}

export const LEAST_SWEPT_HOSTS = 12;

export const TICK = WINDOW_LENGTHS[0].seconds * SECOND;
export const LONGEST_WINDOW = WINDOW_LENGTHS[WINDOW_LENGTHS.length - 1].seconds * SECOND;

/** 1 or more is enough to judge. Counts that the source cannot supply add nothing. */
export function evidence(
  length: WindowLength,
  view: number,
  conversations: number,
  requests: number,
  packets: number,
): number {
  // A sweep is a matter of many conversations alone, at least one for each host.
  if (view === View.source) return conversations / Math.max(length.conversations, LEAST_SWEPT_HOSTS);
  return conversations / length.conversations + (requests || 0) / length.requests + packets / length.packets;
}
