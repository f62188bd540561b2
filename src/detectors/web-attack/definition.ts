import { CATEGORIES } from "../../incidents/kind.ts";
import type { DetectorDefinition } from "../detector.ts";

/** Judges each value that a web request holds. */
export const WEB_ATTACK = {
  name: "web-attack",
  kinds: {
    "web-attack": {
      title: "Web attack",
      signature: 1_900_020,
      family: "web-attack",
      event: "request",
      ...CATEGORIES.web,
    },
  },
  load: async () => (await import("./web-attack-detector.ts")).WebAttackDetector,
} satisfies DetectorDefinition;
