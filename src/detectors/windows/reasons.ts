import { countOf, formatCount } from "../../core/format-count.ts";
import type { WindowFeature, WindowFeatures } from "../../traffic/windows/window-features.ts";
import { View } from "../../traffic/windows/window-key.ts";

const MOST_REASONS = 4;

/** Two significant digits, since most of these values are estimates. */
function amount(value: number): string {
  const rounded = Number(value.toPrecision(2));
  return rounded >= 1000 ? formatCount(rounded) : `${rounded}`;
}

function count(value: number, noun: string): string {
  return countOf(value, noun, amount(value));
}

function portion(share: number, things: string): string {
  const percent = Math.round(100 * share);
  return percent === 0 ? `no ${things}` : percent === 100 ? `all ${things}` : `${percent}% of ${things}`;
}

const peerNoun = (window: WindowFeatures): string => (window.view_code === View.source ? "host" : "source");
const evenness = (variation: number, things: string): string =>
  variation < 0.2 ? `${things} hardly differ in size` : "";
const hasPorts = (window: WindowFeatures): boolean => window.is_tcp + window.is_udp > 0;

interface Phrase {
  /** Features that tell the same story share a phrase, which is given once. */
  readonly features: readonly WindowFeature[];
  readonly say: (window: WindowFeatures, kind: string) => string;
}

const phrase = (features: WindowFeature[], say: Phrase["say"]): Phrase => ({ features, say });

const PHRASES: readonly Phrase[] = [
  phrase(["conversations", "opened_per_second", "opened_share"], (w) =>
    w.opened_per_second >= 1
      ? `${count(w.opened_per_second, "new conversation")} a second`
      : `${count(w.conversations, "conversation")} within ${w.window_seconds} s`,
  ),
  phrase(["packets_per_second"], (w) => `${count(w.packets_per_second, "packet")} a second`),
  phrase(["requests_per_second", "requests_per_peer", "web_request_rate_per_peer", "requests"], (w) =>
    w.requests_per_second >= 1 ? `${count(w.requests_per_second, "request")} a second` : "",
  ),
  phrase(["mean_age_seconds"], (w) =>
    w.mean_age_seconds >= 5 ? `conversations have been held open for ${amount(w.mean_age_seconds)} s on average` : "",
  ),
  phrase(["peers", "conversations_per_peer", "top_peer_share"], (w) =>
    w.peers <= 1
      ? `${count(w.conversations, "conversation")} from one source`
      : `${count(w.peers, peerNoun(w))} within ${w.window_seconds} s, ${count(w.conversations_per_peer, "conversation")} each`,
  ),
  phrase(["target_ports", "target_ports_per_conversation", "top_target_port_share"], (w) =>
    !hasPorts(w)
      ? ""
      : w.top_target_port_share >= 0.5
        ? `${portion(w.top_target_port_share, "packets")} go to one port`
        : `${count(w.target_ports, "different port")} within ${w.window_seconds} s`,
  ),
  phrase(["source_ports_per_conversation", "top_source_port_share"], (w) =>
    hasPorts(w) && w.top_source_port_share >= 0.75
      ? `${portion(w.top_source_port_share, "packets")} come from one port`
      : "",
  ),
  phrase(["reflector_source_share", "privileged_source_share"], (w) => {
    const share = Math.max(w.reflector_source_share, w.privileged_source_share);
    return share >= 0.1 && hasPorts(w) ? `${portion(share, "packets")} come from a server's port, unasked` : "";
  }),
  phrase(["login_port_share", "logins_per_conversation"], (w) =>
    w.is_tcp && w.half_open_share < 0.5 && (w.login_port_share >= 0.5 || w.logins_per_conversation >= 0.5)
      ? `${count(w.conversations, "connection")} to a login service within ${w.window_seconds} s`
      : "",
  ),
  phrase(["connections_at_once"], (w) =>
    w.is_tcp && w.half_open_share < 0.5 && w.connections_at_once >= 10
      ? `${count(w.connections_at_once, "connection")} open at once`
      : "",
  ),
  phrase(["trickles_per_conversation"], (w, kind) =>
    kind === "slow-http" && w.trickles_per_conversation > 0 ? "requests are sent a little at a time" : "",
  ),
  phrase(["load_over_usual"], (w) =>
    w.load_over_usual >= 3 ? `the target takes ${amount(w.load_over_usual)} times its usual packets` : "",
  ),
  phrase(["login_successes_per_conversation"], (w, kind) =>
    kind === "connection-flood" && w.login_successes_per_conversation === 0 ? "no connection is seen to log in" : "",
  ),
  phrase(["login_refusals"], (w) => (w.login_refusals > 0 ? `${count(w.login_refusals, "login")} refused` : "")),
  phrase(["syn_ack_opened_share"], (w) =>
    w.syn_ack_opened_share >= 0.1 ? `${portion(w.syn_ack_opened_share, "conversations")} begin with a SYN-ACK` : "",
  ),
  phrase(["syn_opened_share", "syn_packet_share"], (w, kind) =>
    w.is_tcp && (kind === "ack-flood" ? w.syn_packet_share < 0.5 : w.syn_packet_share >= 0.25)
      ? `${portion(w.syn_packet_share, "packets")} are SYNs`
      : "",
  ),
  phrase(["half_open_share", "half_open_per_second"], (w) =>
    w.half_open_share >= 0.25 ? `${portion(w.half_open_share, "handshakes")} are left unfinished` : "",
  ),
  phrase(["answered_share", "unanswered_per_second", "replies_per_packet"], (w) =>
    w.answered_share <= 0.75 ? `${portion(w.answered_share, "conversations")} are answered` : "",
  ),
  phrase(["refused_share", "refusals_per_conversation"], (w) => {
    if (w.refusals_per_conversation > 1) return "it goes on sending though it is refused";
    return w.refused_share >= 0.25 ? `${portion(w.refused_share, "conversations")} are refused` : "";
  }),
  phrase(["finished_share"], (w) => (w.is_tcp ? `${portion(w.finished_share, "connections")} are closed` : "")),
  phrase(["packets_per_conversation"], (w) => `${count(w.packets_per_conversation, "packet")} per conversation`),
  phrase(
    ["mean_packet_bytes", "mean_payload_bytes", "payload_bytes_per_conversation"],
    (w) => `packets average ${formatCount(Math.round(w.mean_packet_bytes))} bytes`,
  ),
  phrase(["payload_packet_share"], (w) => `${portion(w.payload_packet_share, "packets")} carry data`),
  phrase(["payload_variation"], (w) => evenness(w.payload_variation, "payloads")),
  phrase(["reset_packet_share"], (w) =>
    w.reset_packet_share >= 0.05 ? `${portion(w.reset_packet_share, "packets")} are resets` : "",
  ),
  phrase(["fragment_share"], (w) =>
    w.fragment_share >= 0.05 ? `${portion(w.fragment_share, "packets")} are fragments` : "",
  ),
  phrase(["echo_request_share", "icmp_error_share"], (w) => {
    if (w.icmp_error_share >= 0.1)
      return `${portion(w.icmp_error_share, "packets")} are ICMP errors about nothing sent`;
    return w.echo_request_share >= 0.1 ? `${portion(w.echo_request_share, "packets")} are pings` : "";
  }),
  phrase(["reply_bytes_per_conversation", "bytes_per_response"], (w) =>
    w.reply_bytes_per_conversation > 0
      ? `${count(w.reply_bytes_per_conversation, "byte")} back per conversation`
      : "no data comes back",
  ),
  phrase(["request_variation"], (w) => evenness(w.request_variation, "requests")),
  phrase(["reply_variation", "response_variation"], (w) => evenness(w.response_variation, "responses")),
  phrase(["requests_per_conversation"], (w) =>
    w.requests_per_conversation > 0 ? `${count(w.requests_per_conversation, "request")} per connection` : "",
  ),
  phrase(
    ["responses_per_request"],
    (w) => `${portion(Math.min(1, w.responses_per_request), "requests")} get a response`,
  ),
  phrase(["http_request_share"], (w) =>
    w.http_request_share >= 0.1 ? `${portion(w.http_request_share, "requests")} are HTTP` : "",
  ),
];

/** Puts the features that raised a score most, given in that order, into plain words with the window's numbers. */
export function reasonsFor(ranked: readonly WindowFeature[], window: WindowFeatures, kind: string): string[] {
  const phrases = ranked.flatMap((feature) => PHRASES.filter(({ features }) => features.includes(feature)));
  // The size of the window is a reason even where the model cannot say which features it used.
  const said = [...new Set([...phrases, PHRASES[0]])].map(({ say }) => say(window, kind));
  return said.filter((reason) => reason !== "" && !reason.includes("NaN")).slice(0, MOST_REASONS);
}
