import { COMPROMISE } from "../compromise/kind.ts";
import type { DetectorDefinition } from "../detector.ts";

/** Judges the times at which each host contacts each destination on the Internet. */
export const BEACON = {
  name: "beacon",
  kinds: { beacon: { title: "Beacon", signature: 1_900_030, event: "check-in", ...COMPROMISE } },
  load: async () => (await import("./beacon-detector.ts")).BeaconDetector,
} satisfies DetectorDefinition;
