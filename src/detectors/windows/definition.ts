import type { DetectorDefinition } from "../detector.ts";
import { WINDOW_KINDS } from "./kinds.ts";

/** Judges what hosts send and receive within half a second, five seconds and a minute. */
export const WINDOWS = {
  name: "windows",
  kinds: WINDOW_KINDS,
  load: async () => (await import("./window-detector.ts")).WindowDetector,
} satisfies DetectorDefinition;
