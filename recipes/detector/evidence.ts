import type { AttackKind, JudgedRow } from "weir-ids";
import type { Exporter } from "../../generator/exporter.ts";

// A row with less than is asked here is too faint to tell from ordinary traffic, so it teaches neither class.

type Values = JudgedRow["features"];

export const View = { target: 0, pair: 1, source: 2, prefix: 3 };

/** No crowd of real clients asks once each and never again. */
const isForged = (w: Values): boolean =>
  w.peers >= (w.window_seconds < 1 && w.refused_share < 0.5 ? 70 : 120) &&
  w.conversations_per_peer < 1.3 &&
  w.opened_per_second >= 35;
const isPingTest = (w: Values): boolean => w.peers < 2 && w.replies_per_packet > 0.9 && w.mean_packet_bytes < 300;
const leavesHalfOpen = (w: Values): boolean =>
  w.answered_share > 0.5 && w.refused_share < 0.1 && w.half_open_share > 0.8 && w.active_share > 0.5;
/** No client sends a hundred packets from one socket to a port that refuses them, nor so many SYNs. */
const hammersOneSocket = (w: Values): boolean => w.packets_per_conversation >= 100 && w.packets_per_second >= 200;
/** A script waits for its answers, and on a few connections. */
const outdoesScripts = (w: Values): boolean =>
  w.connections_at_once >= 6 || w.requests_per_second >= 900 || w.peers >= 3 || w.responses_per_request < 0.5;
/** A connection that asks once and waits is a long poll. These go on trickling, or answering the probes of a closed window. */
const keepsServerWaiting = (w: Values): boolean =>
  w.trickles_per_conversation >= 0.3 ||
  w.packets_per_conversation * (1 - w.payload_packet_share) - 3 * w.opened_share >= 1.5;

const EVIDENT_WINDOW = {
  // Real clients retry a dead server some hundreds of times a second.
  "syn-flood": (w) => isForged(w) || hammersOneSocket(w) || w.packets_per_second >= (leavesHalfOpen(w) ? 50 : 1000),
  // Without their resets, a few hundred a second are keep-alives seen in one direction.
  "ack-flood": (w) =>
    w.opened_per_second >= (w.refused_share > 0.2 || w.reset_packet_share > 0.9 ? 150 : 1500) ||
    (hammersOneSocket(w) && w.replies_per_packet > 0.9 && w.reply_bytes_per_conversation === 0) ||
    w.packets_per_second >= 5000,
  "udp-flood": (w) =>
    isForged(w) ||
    w.opened_per_second >= 300 ||
    // Video is sent from a socket or two, without answers, and on to a receiver that is down.
    w.packets_per_second >= (w.conversations > 4 ? 5000 : 12_000) ||
    (hammersOneSocket(w) && w.packets_per_second >= 500 && w.payload_variation < 0.01 && w.service_port_share > 0.5),
  "icmp-flood": (w) => (isPingTest(w) ? w.packets_per_conversation > 15_000 : w.packets_per_second >= 100),
  reflection: (w) => w.peers >= 10 && w.packets_per_second >= 4,
  "http-flood": (w) =>
    w.requests_per_second >= 100 &&
    w.requests_per_second / w.peers >= 8 &&
    w.requests >= (w.window_seconds < 1 && w.opened_share < 0.5 ? 100 : 200) &&
    outdoesScripts(w),
  // Within half a second, a pool that opens is its twin.
  "slow-http": (w) => w.conversations >= 30 && w.window_seconds > 1 && keepsServerWaiting(w),
  "port-scan": (w) => w.target_ports >= (w.syn_opened_share > 0.5 ? 36 : 24),
  "host-sweep": (w) => w.peers >= 24,
  "connection-flood": (w) => (w.opened_per_second >= 80 && w.conversations >= 60) || w.conversations >= 1000,
} satisfies Partial<Record<AttackKind, (window: Values) => boolean>>;

export type WindowKind = keyof typeof EVIDENT_WINDOW;
export const WINDOW_KINDS = Object.keys(EVIDENT_WINDOW) as WindowKind[];
export const isWindowKind = (kind?: string): kind is WindowKind => WINDOW_KINDS.some((known) => known === kind);
export const isScan = (kind?: string): boolean => kind === "port-scan" || kind === "host-sweep";

export function identity({ time, protocol, source, target, features }: JudgedRow): string {
  const view = features.view_code;
  const [from, to] = [view === View.pair || view === View.source, view === View.pair || view === View.target];
  return [view, time, features.window_seconds, protocol, from && source, to && target].join();
}

/** The windows in which the packets make an attack evident. Records lack the values that would tell. */
export function evidentWindows(kind: string | undefined, packetRows: readonly JudgedRow[]): Set<string> {
  if (!isWindowKind(kind)) return new Set();
  const isEvident = ({ features }: JudgedRow): boolean =>
    (kind === "host-sweep") === (features.view_code === View.source) &&
    !(isScan(kind) && features.view_code === View.prefix) &&
    EVIDENT_WINDOW[kind](features);
  return new Set(packetRows.filter(isEvident).map(identity));
}

export function isEvidentScan(kind: string | undefined, { features }: JudgedRow): boolean {
  // A health check connects as any client does, and may try some dozens of ports.
  const isCrafted = features.half_open_share > 0 || features.same_port_share > 0.3 || features.udp_share > 0.5;
  const least = features.is_sweep ? 20 : isCrafted ? 14 : 34;
  return kind === (features.is_sweep ? "host-sweep" : "port-scan") && features.targets_1d >= least;
}

/** People may fail nine times between them. Tries whose outcome is hidden say less, the more so at a port that takes no logins. */
export function isEvidentGuessing({ features }: JudgedRow): boolean {
  const { failures_in_a_row: failures, tries_in_a_row: tries, passwords_1d: passwords, users_1d: users } = features;
  // A known client fails without end once its password has changed.
  if (features.has_logged_in) return passwords >= 8.5 || (users >= 12 && failures >= 12);
  if (passwords >= 8.5 || users >= 6.5) return true;
  // So do the other clients of its account, and one whose earlier logins could not be read.
  if ((features.meets_fault && failures < 50) || (features.may_have_logged_in && !features.is_ssh)) return false;
  if (failures >= 5 && features.quick_changes >= 2) return true;
  if (features.idle_accounts >= 5 && features.even_intervals >= 3) return true;
  if (failures === 0) return tries >= (features.is_login_service ? 8 : 24);
  if (failures >= 5 && features.seconds_between_tries < 1 && (features.is_ssh || passwords >= 4.5)) return true;
  return tries >= 10 || (features.others_failures_1h >= 15 && failures >= (users >= 2.5 ? 3 : 4));
}

/** What is left of these in a sample of packets looks like any busy service. */
const HIDDEN_BY_SAMPLING = ["http-flood", "slow-http", "connection-flood", "password-guessing"];

export function canShow({ sampling }: Exporter, kind = ""): boolean {
  return sampling === 1 || !HIDDEN_BY_SAMPLING.includes(kind);
}
