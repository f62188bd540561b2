import { CATEGORIES } from "../../incidents/kind.ts";
import type { DetectorDefinition } from "../detector.ts";

/** Judges each client of a web server by the paths that it has asked for in vain. */
export const WEB_SCAN = {
  name: "web-scan",
  kinds: {
    "web-scan": { title: "Web scan", signature: 1_900_021, family: "web-scan", event: "request", ...CATEGORIES.scan },
  },
  load: async () => (await import("./web-scan-detector.ts")).WebScanDetector,
} satisfies DetectorDefinition;
