import type { DetectorSettings } from "weir-ids";

/** They go into the model's file. Each only keeps a name true, where kinds share a shape. */
export const RULES: DetectorSettings["rules"] = [
  { why: "A flood of SYNs is no ACK flood", kinds: ["ack-flood"], when: [["syn_packet_share", ">", 0.5]] },
  { why: "A SYN flood is made of SYNs", kinds: ["syn-flood"], when: [["syn_packet_share", "<", 0.2]] },
  {
    why: "SYNs that carry data make no connection",
    kinds: ["http-flood", "slow-http", "connection-flood"],
    when: [["syn_packet_share", ">", 0.9]],
  },
  {
    why: "Resets from one host to a client's port, at a scan's pace, answer a scan",
    kinds: ["ack-flood"],
    when: [
      ["reset_packet_share", ">", 0.9],
      ["service_port_share", "<", 0.5],
      ["top_peer_share", ">", 0.9],
      ["packets_per_second", "<", 4000],
    ],
  },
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
    kinds: ["syn-flood", "ack-flood", "udp-flood"],
    when: [
      ["target_ports_per_conversation", ">", 0.3],
      ["top_target_port_share", "<", 0.5],
      ["top_peer_share", ">", 0.5],
      ["opened_per_second", "<", 4000],
    ],
    rename: "port-scan",
  },
];
