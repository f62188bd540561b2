import type { DetectorDefinition } from "../detector.ts";

/** Judges the names that hosts ask for with the phishing model of host names. */
export const PHISHING_VISITS = {
  name: "phishing-visits",
  kinds: {
    "phishing-visit": {
      title: "Phishing visit",
      signature: 1_900_033,
      family: "compromise",
      event: "request",
      affectsSource: true,
      category: "Possible Social Engineering Attempted",
      severity: 2,
    },
  },
  load: async () => (await import("./visit-detector.ts")).VisitDetector,
} satisfies DetectorDefinition;
