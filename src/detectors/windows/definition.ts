import { HOST_WINDOWS_PROFILE } from "../../traffic/windows/window-features.ts";
import type { DetectorDefinition } from "../detector.ts";
import { WINDOW_KINDS } from "./kinds.ts";

/** Judges what hosts send and receive within half a second, five seconds and a minute. */
export const WINDOWS = {
  name: "windows",
  kinds: WINDOW_KINDS,
  runsWith: ({ profile }) => profile === HOST_WINDOWS_PROFILE,
  load: async () => (await import("./window-detector.ts")).WindowDetector,
} satisfies DetectorDefinition;
