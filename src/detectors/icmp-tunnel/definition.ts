import { COMPROMISE } from "../compromise/kind.ts";
import type { DetectorDefinition } from "../detector.ts";

/** Compares what each host's pings carry with what their replies do. */
export const ICMP_TUNNEL = {
  name: "icmp-tunnel",
  kinds: { "icmp-tunnel": { title: "ICMP tunnel", signature: 1_900_034, event: "packet", ...COMPROMISE } },
  load: async () => (await import("./icmp-tunnel-detector.ts")).IcmpTunnelDetector,
} satisfies DetectorDefinition;
