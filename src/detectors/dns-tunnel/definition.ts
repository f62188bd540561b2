import { COMPROMISE } from "../compromise/kind.ts";
import type { DetectorDefinition } from "../detector.ts";

/** Judges what each host asks of each domain, and what it is told. */
export const DNS_TUNNEL = {
  name: "dns-tunnel",
  kinds: { "dns-tunnel": { title: "DNS tunnel", signature: 1_900_031, event: "look-up", ...COMPROMISE } },
  load: async () => (await import("./tunnel-detector.ts")).TunnelDetector,
} satisfies DetectorDefinition;
