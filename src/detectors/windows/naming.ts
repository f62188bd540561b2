import { Protocol } from "../../input/packets/packet.ts";
import type { WindowFeatures } from "../../traffic/windows/window-features.ts";
import { View } from "../../traffic/windows/window-key.ts";
import { familyOf } from "./kinds.ts";

const LEAST_FLOOD_REQUESTS = 60;
/** Conversations a second. */
const FASTEST_SCAN = 4000;

const { tcp, udp, icmp, icmpv6 } = Protocol;
const PROTOCOLS = new Map<string, readonly number[]>([
  ["udp-flood", [udp]],
  ["icmp-flood", [icmp, icmpv6]],
  ["reflection", [tcp, udp]],
  ["port-scan", [tcp, udp]],
  ["host-sweep", [tcp, udp, icmp, icmpv6]],
]);

/** Resets draw no answer, so they probe nothing. From one host to a client, at a scan's pace, they answer a scan. */
function isRefusing(family: string, window: WindowFeatures): boolean {
  if (!(window.reset_packet_share > 0.9)) return false;
  const toClient = window.web_port_share + window.login_port_share < 0.5;
  return family === "probe" || (toClient && window.top_peer_share > 0.9 && window.packets_per_second < FASTEST_SCAN);
}

/** The naming step: a window is never given a name that its protocol or view rules out. */
export function canName(kind: string, protocol: number, window: WindowFeatures): boolean {
  const family = familyOf(kind);
  if (!family) return true;
  // Rates over a moment can be high, but a page load makes only so many requests.
  if (kind === "http-flood" && window.requests_per_conversation * window.conversations < LEAST_FLOOD_REQUESTS)
    return false;
  // SYN-ACKs to many ports or hosts are a server's answers, seen in one direction.
  if (family === "probe" && window.syn_ack_opened_share > 0.5) return false;
  if (isRefusing(family, window)) return false;
  return (
    (PROTOCOLS.get(kind) ?? [tcp]).includes(protocol) && (kind === "host-sweep") === (window.view_code === View.source)
  );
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
