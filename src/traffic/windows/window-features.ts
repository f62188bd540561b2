import { SECOND } from "../../core/time.ts";
import { Protocol } from "../../input/packets/packet.ts";
import { FIRST_UNPRIVILEGED_PORT, LOGIN_SERVICES, REFLECTORS, WEB_SERVICES } from "../services.ts";
import { Count } from "./activity.ts";
import type { TopKeys } from "./sketches.ts";
import { View } from "./window-key.ts";
import { LEAST_SWEPT_HOSTS } from "./window-lengths.ts";
import { Total, WindowSummary } from "./window-summary.ts";

export const HOST_WINDOWS_PROFILE = "host-windows";

/** Rates are taken over at least this share of the window, so that one short burst is not a huge rate. */
const SHORTEST_SPAN = 0.1;

const isPrivileged = (port: number): boolean => port > 0 && port < FIRST_UNPRIVILEGED_PORT;
const isReflector = (port: number): boolean => REFLECTORS.has(port);
const isLogin = (port: number): boolean => LOGIN_SERVICES.has(port);
const isWeb = (port: number): boolean => WEB_SERVICES.has(port);
const isTlsWeb = (port: number): boolean => WEB_SERVICES.get(port) === "tls";
const topWeight = (top: TopKeys): number => top.weights[top.heaviest()];

/** A ratio over nothing is missing. */
const per = (amount: number, whole: number): number => (whole > 0 ? amount / whole : Number.NaN);
/** Capped because an event can fall in the window after the one in which its conversation opened. */
const share = (part: number, whole: number): number => Math.min(1, per(part, whole));

/** The standard deviation over the mean. */
function variation(sum: number, squares: number, count: number): number {
  return Math.sqrt(Math.max(0, per(squares * count, sum * sum) - 1));
}

export const sizeVariation = (totals: Float64Array, at: number): number =>
  variation(totals[at + 1], totals[at + 2], totals[at]);

/** No value names an address, a date, a TTL or a TCP window: those identify a network, not an attack. */
export function windowFeatures(window: WindowSummary) {
  const { totals, protocol } = window;
  const conversations = Math.max(1, window.conversations);
  const opened = totals[Count.opened];
  const packets = totals[Count.packets];
  const requests = totals[Count.requests];
  const payloadBytes = totals[Count.payloadBytes];
  const replyBytes = totals[Count.replyPayloadBytes];
  const peers = Math.min(conversations, window.peers.estimate());
  const sourcePorts = Math.min(conversations, window.sourcePorts.estimate());
  const targetPorts = Math.min(conversations, window.targetPorts.estimate());
  const span = Math.max((window.lastTime - window.firstTime) / SECOND, SHORTEST_SPAN * window.seconds);
  const halfOpen = Math.max(0, totals[Count.openedBySyn] - totals[Count.established]);
  const unanswered = Math.max(0, opened - totals[Count.answered]);
  // Packets that only add to a request. One that is large takes a few, and so does a TLS handshake.
  const trickles = Math.max(0, totals[Count.payloadPackets] - 3 * requests - 2 * (totals[Count.tlsHandshakes] || 0));
  return {
    view_code: window.view,
    window_seconds: window.seconds,
    is_tcp: Number(protocol === Protocol.tcp),
    is_udp: Number(protocol === Protocol.udp),
    active_share: Math.min(1, span / window.seconds),

    conversations,
    opened_share: share(opened, conversations),
    opened_per_second: opened / span,
    packets_per_second: packets / span,
    requests_per_second: requests / span,
    requests_per_peer: requests / peers / window.seconds,
    mean_age_seconds: totals[Count.ageSeconds] / totals[Total.activities],

    peers,
    conversations_per_peer: conversations / peers,
    top_peer_share: share(topWeight(window.topPeers), packets),
    target_ports: targetPorts,
    target_ports_per_conversation: targetPorts / conversations,
    top_target_port_share: share(topWeight(window.topTargetPorts), packets),
    source_ports_per_conversation: sourcePorts / conversations,
    top_source_port_share: share(topWeight(window.topSourcePorts), packets),
    privileged_source_share: share(window.topSourcePorts.weightOf(isPrivileged), packets),
    reflector_source_share: share(window.topSourcePorts.weightOf(isReflector), packets),
    web_port_share: share(window.topTargetPorts.weightOf(isWeb), packets),
    login_port_share: share(window.topTargetPorts.weightOf(isLogin), packets),

    syn_opened_share: share(totals[Count.openedBySyn], opened),
    syn_ack_opened_share: share(totals[Count.openedBySynAck], opened),
    answered_share: share(totals[Count.answered], opened),
    refused_share: share(totals[Count.refused], opened),
    finished_share: share(totals[Count.finished], conversations),
    half_open_share: share(halfOpen, totals[Count.openedBySyn]),
    half_open_per_second: halfOpen / span,
    unanswered_per_second: unanswered / span,

    packets_per_conversation: packets / conversations,
    mean_packet_bytes: per(totals[Count.bytes], packets),
    payload_packet_share: share(totals[Count.payloadPackets], packets),
    mean_payload_bytes: per(payloadBytes, totals[Count.payloadPackets]),
    payload_variation: variation(payloadBytes, totals[Count.payloadSquares], totals[Count.payloadPackets]),
    payload_bytes_per_conversation: payloadBytes / conversations,
    syn_packet_share: share(totals[Count.synPackets], packets),
    reset_packet_share: share(totals[Count.resetPackets], packets),
    fragment_share: share(totals[Count.fragments], packets),
    echo_request_share: share(totals[Count.echoRequests], packets),
    icmp_error_share: share(totals[Count.icmpErrors], packets),

    replies_per_packet: per(totals[Count.replyPackets], packets),
    reply_bytes_per_conversation: replyBytes / conversations,
    reply_variation: variation(replyBytes, totals[Total.replySquares], totals[Total.activities]),
    requests_per_conversation: requests / conversations,
    request_variation: sizeVariation(totals, Count.requestSizes),
    response_variation: sizeVariation(totals, Count.responseSizes),
    responses_per_request: per(totals[Count.responses], requests),
    bytes_per_response: per(replyBytes, totals[Count.responses]),
    web_request_rate_per_peer:
      (totals[Count.httpRequests] + requests * share(window.topTargetPorts.weightOf(isTlsWeb), packets)) / span / peers,
    http_request_share: share(totals[Count.httpRequests], requests),
    tls_per_conversation: totals[Count.tlsHandshakes] / conversations,
    logins_per_conversation: totals[Count.loginMessages] / conversations,
    login_refusals: totals[Count.loginRefusals],

    // Missing for packets and 1 for records of every packet, so it also tells a model which it is looking at.
    sampling_rate: per(packets, totals[Count.samples]),

    requests,
    service_port_share: share(
      window.topTargetPorts.weightOf((port) => isPrivileged(port) || isWeb(port) || isLogin(port)),
      packets,
    ),
    login_successes_per_conversation: totals[Count.loginSuccesses] / conversations,
    login_failures_per_conversation: totals[Count.loginFailures] / conversations,
    load_over_usual: window.loadOverUsual,
    usual_client_share: window.usualShare,
    connections_at_once: conversations - Math.min(opened, totals[Count.finished] + totals[Count.resetPackets]),
    trickles_per_conversation: trickles / conversations,
    refusals_per_conversation: totals[Count.refused] / conversations,
  };
}

export type WindowFeatures = ReturnType<typeof windowFeatures>;
export type WindowFeature = keyof WindowFeatures;

/** A target with one source is only a copy of that pair's window, and a source with few targets sweeps nothing. */
export function isWorthJudging(window: WindowSummary): boolean {
  if (window.evidence < 1 || !(window.totals[Count.packets] > 0)) return false;
  if (window.view === View.pair) return true;
  return window.peers.estimate() >= (window.view === View.source ? LEAST_SWEPT_HOSTS : 2);
}

export const WINDOW_FEATURES = Object.keys(windowFeatures(new WindowSummary())) as WindowFeature[];
