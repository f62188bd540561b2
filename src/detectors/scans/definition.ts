import type { DetectorDefinition } from "../detector.ts";

/** Finds scans and sweeps at any pace, and proves their sources. It shares its two kinds with the host windows. */
export const SCANS = {
  name: "scans",
  kinds: {},
  load: async () => (await import("./scan-detector.ts")).ScanDetector,
} satisfies DetectorDefinition;
