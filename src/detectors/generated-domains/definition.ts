import { COMPROMISE } from "../compromise/kind.ts";
import type { DetectorDefinition } from "../detector.ts";

/** Judges the latest new domains of each host together, since no one name shows a generator. */
export const GENERATED_DOMAINS = {
  name: "generated-domains",
  kinds: { "generated-domains": { title: "Generated domains", signature: 1_900_032, event: "domain", ...COMPROMISE } },
  load: async () => (await import("./generated-detector.ts")).GeneratedDetector,
} satisfies DetectorDefinition;
