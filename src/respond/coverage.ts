import type { Counters } from "../core/counters.ts";
import { formatCount } from "../core/format-count.ts";
import { COUNTERS } from "./counters.ts";

/** How much of what was read the detectors looked at. "lossy" is most of it, with a loss that could hide an attack. */
export type Coverage = "none" | "little" | "lossy" | "most";

const UNJUDGED = ["unjudgedMulticast", "unjudgedProtocols"];
const UNREAD = [
  "unreadFrames",
  "uncountedRecords",
  "malformedRecords",
  "setsWithoutTemplate",
  "refusedDatagrams",
  "droppedRecords",
  "kernelDrops",
];
/** Losses on the way to the detectors, unlike those of an output. */
const INPUT_LOSSES = [
  ...UNREAD,
  "incompleteFiles",
  "captureRestarts",
  "evictedConversations",
  "evictedStreams",
  "evictedQuestions",
  "unreadQuicPackets",
  "evictedHistory",
  "droppedActivities",
  "droppedWindows",
  "unsentMessages",
  "lateBatches",
  "refusedMessages",
];
const MESSAGES = ["lookups", "hellos", "requests", "logins"];

const sumOf = (counters: Counters, names: readonly string[]): number =>
  names.reduce((sum, name) => sum + (counters[name] ?? 0), 0);

/** Of the packets or records that came. Undefined for a process that reads no traffic, such as a fleet's collector. */
export function judgedShare(counters: Counters): number | undefined {
  const traffic = counters.records ?? counters.packets;
  if (traffic === undefined) return undefined;
  const judged =
    traffic + sumOf(counters, MESSAGES) - sumOf(counters, [...UNJUDGED, "droppedRecords", "duplicateRecords"]);
  return judged > 0 ? judged / (judged + sumOf(counters, [...UNJUDGED, ...UNREAD])) : 0;
}

export const lossesThatCouldHideAttack = (counters: Counters): number => sumOf(counters, INPUT_LOSSES);

/** The sentence that follows a list of losses, if any of them kept traffic from the detectors. */
export function warnOfHiddenAttacks(counters: Counters): string[] {
  return lossesThatCouldHideAttack(counters) > 0 ? ["What was lost could hide an attack."] : [];
}

export function coverageOf(...watchers: readonly Counters[]): Coverage {
  const shares = watchers.flatMap((counters) => judgedShare(counters) ?? []);
  if (shares.every((share) => share >= 0.5)) return watchers.some(lossesThatCouldHideAttack) ? "lossy" : "most";
  return shares.some((share) => share > 0) ? "little" : "none";
}

/** A phrase for each kind of traffic that was read and that no detector looks at. Every network has some. */
export function describeUnjudged(counters: Counters): string[] {
  return UNJUDGED.filter((name) => counters[name] > 0).map(
    (name) => `${formatCount(counters[name])} ${COUNTERS[name]?.words}`,
  );
}
