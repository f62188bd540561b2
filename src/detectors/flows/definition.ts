import { HOST_WINDOWS_PROFILE } from "../../traffic/windows/window-features.ts";
import type { DetectorDefinition } from "../detector.ts";

/** Runs a user's model of flows in place of the one of host windows. Its kinds are the model's classes. */
export const FLOWS = {
  name: "flows",
  kinds: {},
  runsWith: ({ profile }) => profile !== HOST_WINDOWS_PROFILE,
  load: async () => (await import("./flow-detector.ts")).FlowModelDetector,
} satisfies DetectorDefinition;
