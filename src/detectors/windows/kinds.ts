import type { Kind } from "../../incidents/kind.ts";
import { CATEGORIES } from "../../incidents/kind.ts";
import { floodMatch } from "./flood-match.ts";

const FLOOD = { ...CATEGORIES.denial, family: "flood", match: floodMatch };
const LOAD = { ...CATEGORIES.denial, family: "load" };
const PROBE = { ...CATEGORIES.scan, family: "probe" };

export const WINDOW_KINDS = {
  "syn-flood": { title: "SYN flood", signature: 1_900_001, ...FLOOD },
  "ack-flood": { title: "ACK flood", signature: 1_900_002, ...FLOOD },
  "udp-flood": { title: "UDP flood", signature: 1_900_003, ...FLOOD },
  "icmp-flood": { title: "ICMP flood", signature: 1_900_004, ...FLOOD },
  reflection: {
    title: "Reflection",
    serviceTitle: (service) => `${service} reflection`,
    signature: 1_900_005,
    ...FLOOD,
  },
  "http-flood": { title: "HTTP flood", signature: 1_900_006, ...LOAD },
  "slow-http": { title: "Slow HTTP", signature: 1_900_007, ...LOAD },
  "port-scan": { title: "Port scan", signature: 1_900_008, ...PROBE },
  "host-sweep": { title: "Host sweep", signature: 1_900_009, ...PROBE },
  "connection-flood": { title: "Connection flood", signature: 1_900_011, ...LOAD },
} satisfies Record<string, Kind>;
