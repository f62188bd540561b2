import { SECOND } from "../../core/time.ts";
import type { AttackKind } from "../../incidents/incident.ts";
import { Protocol } from "../../input/packets/packet.ts";
import { LOGIN_SERVICES, REFLECTORS, WEB_SERVICES } from "../../traffic/services.ts";
import type { WindowFeatures } from "../../traffic/windows/window-features.ts";
import { View } from "../../traffic/windows/window-key.ts";

/** Kinds of one family shade into each other, so against one target they are one attack. */
export type Family = "flood" | "web" | "probe" | "guessing";

/** A scan that starts this long after the last one ended is another scan. */
export const PAUSE_BETWEEN_SCANS = 30 * SECOND;

const LEAST_FLOOD_REQUESTS = 60;
/** Conversations a second. */
const FASTEST_SCAN = 4000;

interface KindTraits {
  readonly family: Family;
  readonly protocols: readonly number[];
}

const { tcp, udp, icmp, icmpv6 } = Protocol;
const TRAITS: Record<AttackKind, KindTraits> = {
  "syn-flood": { family: "flood", protocols: [tcp] },
  "ack-flood": { family: "flood", protocols: [tcp] },
  "udp-flood": { family: "flood", protocols: [udp] },
  "icmp-flood": { family: "flood", protocols: [icmp, icmpv6] },
  reflection: { family: "flood", protocols: [tcp, udp] },
  "http-flood": { family: "web", protocols: [tcp] },
  "slow-http": { family: "web", protocols: [tcp] },
  "port-scan": { family: "probe", protocols: [tcp, udp] },
  "host-sweep": { family: "probe", protocols: [tcp, udp, icmp, icmpv6] },
  "password-guessing": { family: "guessing", protocols: [tcp] },
};
const traitsByKind = new Map<string, KindTraits>(Object.entries(TRAITS));

/** Undefined for a class of a user's own model. */
export function familyOf(kind: string): Family | undefined {
  return traitsByKind.get(kind)?.family;
}

/** Resets draw no answer, so they probe nothing. From one host to a client, at a scan's pace, they answer a scan. */
function isRefusing(family: Family, window: WindowFeatures): boolean {
  if (!(window.reset_packet_share > 0.9)) return false;
  const toClient = window.web_port_share + window.login_port_share < 0.5;
  return family === "probe" || (toClient && window.top_peer_share > 0.9 && window.packets_per_second < FASTEST_SCAN);
}

/** The naming step: a window is never given a name that its protocol or view rules out. */
export function canName(kind: string, protocol: number, window: WindowFeatures): boolean {
  const traits = traitsByKind.get(kind);
  if (!traits) return true;
  // Rates over a moment can be high, but a page load makes only so many requests.
  if (kind === "http-flood" && window.requests_per_conversation * window.conversations < LEAST_FLOOD_REQUESTS)
    return false;
  // SYN-ACKs to many ports or hosts are a server's answers, seen in one direction.
  if (traits.family === "probe" && window.syn_ack_opened_share > 0.5) return false;
  if (isRefusing(traits.family, window)) return false;
  return traits.protocols.includes(protocol) && (kind === "host-sweep") === (window.view_code === View.source);
}

/** A flood on random ports and a scan differ only in rate. */
function isScanPaced(window: WindowFeatures): boolean {
  const scattered = window.target_ports_per_conversation > 0.3 && window.top_target_port_share < 0.5;
  return scattered && window.top_peer_share > 0.5 && window.opened_per_second < FASTEST_SCAN;
}

/** A slow attack opens like a flood, but the server is left waiting on each connection's one request. */
function isLeftWaiting(window: WindowFeatures): boolean {
  const stillOpen = window.answered_share > 0.9 && window.finished_share < 0.1;
  return stillOpen && window.requests_per_conversation <= 1 && window.responses_per_request === 0;
}

/** Decides between kinds of the same shape, on which a model's vote is a toss-up. */
export function settleName(kind: string, protocol: number, window: WindowFeatures): string {
  if (kind === "http-flood" && isLeftWaiting(window)) return "slow-http";
  const isDirectFlood = familyOf(kind) === "flood" && kind !== "reflection";
  return isDirectFlood && isScanPaced(window) && canName("port-scan", protocol, window) ? "port-scan" : kind;
}

export function serviceOf(kind: string, protocol: number, sourcePort = 0, targetPort = 0): string | undefined {
  if (kind === "reflection") return protocol === tcp ? "syn-ack" : REFLECTORS.get(sourcePort);
  if (protocol !== tcp) return undefined;
  return WEB_SERVICES.get(targetPort) ?? LOGIN_SERVICES.get(targetPort);
}
