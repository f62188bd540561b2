import type { FlowTimeouts } from "../../core/flow-timeouts.ts";
import { SECOND } from "../../core/time.ts";
import { type EndingRule, endAfterClose, endAtBackwardFin, endAtFirstFin, endAtNextSyn } from "./endings.ts";
import { FLOW_TIMEOUT } from "./record.ts";

export const FLOW_PROFILES = ["weir", "cic-2017", "cic-v4", "cic-corrected"] as const;
export type FlowProfileName = (typeof FLOW_PROFILES)[number];

/** Everything in which one meter differs from another. docs/flow-features.md gives the effect of each. */
export interface FlowProfile {
  readonly name: FlowProfileName;
  readonly ending: EndingRule;
  /** In microseconds: a flow's longest life, its longest silence, and the longest gap that is not idle time. */
  readonly flowTimeout: number;
  readonly idleTimeout: number;
  readonly activityTimeout: number;
  /** What shows that a flow's first packet came from the responder. */
  readonly reversedBy: "nothing" | "syn-ack" | "syn-ack-or-port";
  /** The IP protocols that are told apart; the others merge as protocol 0. All are, when absent. */
  readonly protocols?: readonly number[];
  /** Between an address and itself: sides go by port, every packet is forward, or each direction is a flow. */
  readonly loopback: "by-port" | "one-sided" | "two-flows";
  readonly keepsLonePackets: boolean;
  /** Packets out of time order give negative gaps and durations. */
  readonly negativeGaps: boolean;
  readonly paddingIsPayload: boolean;
  /** An ICMP error is read as the TCP or UDP packet that it quotes. */
  readonly readsQuotes: boolean;
  /** A continuation's first packet counts as forward, whoever sent it. */
  readonly continuesForward: boolean;
  readonly closingPacketSkipsIdle: boolean;
  readonly countsLastBurst: boolean;
  /** The first packet enters the length statistics twice, is never a data packet, and alone sets PSH and URG. */
  readonly firstPacketFaults: boolean;
  /** The flag counts describe only the first packet, under the wrong names. */
  readonly scrambledFlags: boolean;
  readonly integerDivision: boolean;
  readonly bulk: "none" | "all-backward" | "per-side";
  readonly subflows: "one" | "pauses" | "pauses-plus-one";
  readonly backwardWindow: "first" | "first-non-zero" | "last";
  readonly missingWindow: number;
  /** A side's smallest header, and the forward window, stay 0 unless that side sent the first packet. */
  readonly secondSideStartsAtZero: boolean;
  readonly retransmissions: "none" | "repeated-segment" | "old-sequence";
  /** The flow's rates when it has no duration; when absent, what division by zero gives. */
  readonly instantRate?: number;
  readonly timestamp: "iso" | "day-first" | "year-first";
}

const WEIR: FlowProfile = {
  name: "weir",
  ending: endAfterClose,
  flowTimeout: FLOW_TIMEOUT,
  idleTimeout: Number.POSITIVE_INFINITY,
  activityTimeout: 5 * SECOND,
  reversedBy: "syn-ack-or-port",
  protocols: undefined,
  loopback: "by-port",
  keepsLonePackets: true,
  negativeGaps: false,
  paddingIsPayload: false,
  readsQuotes: false,
  continuesForward: false,
  closingPacketSkipsIdle: false,
  countsLastBurst: true,
  firstPacketFaults: false,
  scrambledFlags: false,
  integerDivision: false,
  bulk: "per-side",
  subflows: "pauses-plus-one",
  backwardWindow: "first",
  missingWindow: -1,
  secondSideStartsAtZero: false,
  retransmissions: "old-sequence",
  instantRate: 0,
  timestamp: "iso",
};

const CIC_CORRECTED: FlowProfile = {
  ...WEIR,
  name: "cic-corrected",
  ending: endAtNextSyn,
  reversedBy: "syn-ack",
  protocols: [1, 2, 6, 17, 132],
  loopback: "one-sided",
  negativeGaps: true,
  countsLastBurst: false,
  subflows: "pauses",
  backwardWindow: "first-non-zero",
  missingWindow: 0,
  secondSideStartsAtZero: true,
  retransmissions: "repeated-segment",
  instantRate: -1,
  timestamp: "year-first",
};

const CIC_V4: FlowProfile = {
  ...CIC_CORRECTED,
  name: "cic-v4",
  ending: endAtBackwardFin,
  reversedBy: "nothing",
  protocols: [6, 17],
  keepsLonePackets: false,
  readsQuotes: true,
  continuesForward: true,
  firstPacketFaults: true,
  integerDivision: true,
  bulk: "all-backward",
  backwardWindow: "last",
  retransmissions: "none",
  instantRate: undefined,
  timestamp: "day-first",
};

const CIC_2017: FlowProfile = {
  ...CIC_V4,
  name: "cic-2017",
  ending: endAtFirstFin,
  loopback: "two-flows",
  paddingIsPayload: true,
  closingPacketSkipsIdle: true,
  scrambledFlags: true,
  bulk: "none",
  subflows: "one",
  missingWindow: -1,
};

const PROFILES = { weir: WEIR, "cic-2017": CIC_2017, "cic-v4": CIC_V4, "cic-corrected": CIC_CORRECTED };

export function flowProfile(name: FlowProfileName): FlowProfile {
  return PROFILES[name];
}

export function findFlowProfile(name: string | undefined, timeouts?: FlowTimeouts): FlowProfile | undefined {
  const profile = Object.values(PROFILES).find((known) => known.name === name);
  if (!profile || !timeouts) return profile;
  const changed = (key: keyof FlowTimeouts): number => (timeouts[key] ?? profile[key] / SECOND) * SECOND;
  const [flowTimeout, idleTimeout] = [changed("flowTimeout"), changed("idleTimeout")];
  return { ...profile, flowTimeout, idleTimeout, activityTimeout: changed("activityTimeout") };
}
