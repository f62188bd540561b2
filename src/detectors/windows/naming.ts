import { Protocol } from "../../input/packets/packet.ts";
import type { WindowFeatures } from "../../traffic/windows/window-features.ts";
import { View } from "../../traffic/windows/window-key.ts";
import type { Rule } from "../detector-settings.ts";
import type { FeatureValues } from "../feature-scorer.ts";

const { tcp, udp, icmp, icmpv6 } = Protocol;
const PROTOCOLS = new Map<string, readonly number[]>([
  ...["syn-flood", "ack-flood", "http-flood", "slow-http", "connection-flood", "password-guessing"].map(
    (kind) => [kind, [tcp]] as const,
  ),
  ["udp-flood", [udp]],
  ["icmp-flood", [icmp, icmpv6]],
  ["reflection", [tcp, udp]],
  ["port-scan", [tcp, udp]],
  ["host-sweep", [tcp, udp, icmp, icmpv6]],
]);
const DIRECT_FLOODS = ["syn-flood", "ack-flood", "udp-flood", "icmp-flood"];
const SPREAD_KINDS = [...DIRECT_FLOODS, "reflection"];
const PROBES = ["port-scan", "host-sweep"];

/** For a model whose file holds none. The first release's models were fitted with these around them. */
export const IMPLIED_RULES: readonly Rule[] = [
  { why: "A page load makes only so many requests", kinds: ["http-flood"], when: [["requests", "<", 60]] },
  { why: "SYN-ACKs to many ports or hosts are answers", kinds: PROBES, when: [["syn_ack_opened_share", ">", 0.5]] },
  { why: "Resets draw no answer, so they probe nothing", kinds: PROBES, when: [["reset_packet_share", ">", 0.9]] },
  {
    why: "Resets from one host to a client, at a scan's pace, answer a scan",
    kinds: [...PROTOCOLS.keys()],
    when: [
      ["reset_packet_share", ">", 0.9],
      ["service_port_share", "<", 0.5],
      ["top_peer_share", ">", 0.9],
      ["packets_per_second", "<", 4000],
    ],
  },
  { why: "It has seen no window of a prefix", kinds: SPREAD_KINDS, when: [["view_code", ">", View.source]] },
  {
    why: "A slow attack opens like a flood, but the server is left waiting on each connection's one request",
    kinds: ["http-flood"],
    when: [
      ["answered_share", ">", 0.9],
      ["finished_share", "<", 0.1],
      ["requests_per_conversation", "<=", 1],
      ["responses_per_request", "<=", 0],
    ],
    rename: "slow-http",
  },
  {
    why: "A flood on random ports and a scan differ only in rate",
    kinds: DIRECT_FLOODS,
    when: [
      ["target_ports_per_conversation", ">", 0.3],
      ["top_target_port_share", "<", 0.5],
      ["top_peer_share", ">", 0.5],
      ["opened_per_second", "<", 4000],
    ],
    rename: "port-scan",
  },
];

function applies({ kinds, when }: Rule, kind: string, window: FeatureValues): boolean {
  return (
    kinds.includes(kind) &&
    when.every(([feature, sign, limit]) =>
      sign === ">" ? window[feature] > limit : sign === "<" ? window[feature] < limit : window[feature] <= limit,
    )
  );
}

/** A window is never given a name that its protocol, its view or a rule of the model rules out. */
export function canName(kind: string, protocol: number, window: WindowFeatures, rules: readonly Rule[]): boolean {
  const protocols = PROTOCOLS.get(kind);
  if (window.view_code === View.prefix && !SPREAD_KINDS.includes(kind)) return false;
  if (!protocols) return true;
  if (!protocols.includes(protocol) || (kind === "host-sweep") !== (window.view_code === View.source)) return false;
  return !rules.some((rule) => rule.rename === undefined && applies(rule, kind, window));
}

/** Decides between kinds of the same shape, on which a model's vote is a toss-up. */
export function settleName(kind: string, protocol: number, window: WindowFeatures, rules: readonly Rule[]): string {
  const rename = rules.find((rule) => rule.rename !== undefined && applies(rule, kind, window))?.rename;
  return rename !== undefined && canName(rename, protocol, window, rules) ? rename : kind;
}
