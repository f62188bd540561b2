import { CATEGORIES } from "../../incidents/kind.ts";
import type { DetectorDefinition } from "../detector.ts";

/** Reports traffic with the addresses and names on the user's lists. */
export const LISTED = {
  name: "listed",
  kinds: {
    listed: {
      title: "Listed",
      signature: 1_900_040,
      family: "listed",
      event: "message",
      concernsBothEnds: true,
      ...CATEGORIES.other,
    },
  },
  runsWith: (_, { intel }) => intel !== undefined,
  load: async () => (await import("./listed-detector.ts")).ListedDetector,
} satisfies DetectorDefinition;
