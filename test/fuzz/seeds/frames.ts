import { be16, bytes, ethernet, icmp, ip, tcp, udp } from "../../input/frames.ts";

const [A, B, A6, B6] = ["192.0.2.1", "198.51.100.2", "2001:db8::1", "2001:db8::2"];
export const inner = ip(A, B, 6, tcp(1234, 80, "PA", { payload: 100 }));
export const outer = (protocol, ...parts) => ethernet(ip("203.0.113.1", "203.0.113.2", protocol, bytes(...parts)));

/** The name, link type and frame of each way to carry `inner`. */
export const WRAPPINGS = [
  ["Ethernet with padding", 1, bytes(ethernet(inner), "0000")],
  ["QinQ", 1, ethernet(bytes("0001810000020800", inner), 0x88a8)],
  ["MPLS", 1, ethernet(bytes("0000104000002140", inner), 0x8847)],
  ["an MPLS pseudowire", 1, ethernet(bytes("0000214000000000", ethernet(inner)), 0x8847)],
  ["PPPoE", 1, ethernet(bytes("1100000100000021", inner), 0x8864)],
  ["SNAP", 1, ethernet(bytes("aaaa030000000800", inner), 160)],
  ["Linux cooked", 113, bytes(Buffer.alloc(14), "0800", inner)],
  ["Linux cooked v2", 276, bytes("0800", Buffer.alloc(18), inner)],
  ["raw IP", 101, inner],
  ["loopback", 0, bytes("02000000", inner)],
  ["PPP", 9, bytes("ff030021", inner)],
  ["Cisco HDLC", 104, bytes("0f000800", inner)],
  ["GRE with a key", 1, outer(47, "2000080000000007", inner)],
  ["ERSPAN II", 1, outer(47, "100088be00000001", Buffer.alloc(8), ethernet(inner))],
  ["ERSPAN III", 1, outer(47, "100022eb00000001", Buffer.alloc(12), ethernet(inner))],
  ["IP in IP", 1, outer(4, inner)],
  ["VXLAN", 1, outer(17, udp(5, 4789, bytes("0800000000000100", ethernet(inner))))],
  ["Geneve", 1, outer(17, udp(5, 6081, bytes("010065580000010000000000", ethernet(inner))))],
  ["VXLAN on Linux's port", 1, outer(17, udp(5, 8472, bytes("0800000000000100", ethernet(inner))))],
  ["TZSP", 1, outer(17, udp(5, 37008, bytes("01000001", "00", "29020100", "01", ethernet(inner))))],
  ["GTP-U", 1, outer(17, udp(2152, 2152, bytes("30ff009800000001", inner)))],
  ["GTP-U with an extension", 1, outer(17, udp(5, 2152, bytes("34ff00a000000001", "00000085", "01100900", inner)))],
  ["VN-Tag", 1, ethernet(bytes("000100028100000b0800", inner), 0x8926)],
  ["MPLS over PPP", 9, bytes("ff03028100002140", inner)],
  ["MPLS over PPPoE", 1, ethernet(bytes("1100000100000281", "00002140", inner), 0x8864)],
  ["NFLOG", 239, bytes("02000001", "0800010008000100", "05000a0000000000", "9c000900", inner)],
  ["big-endian NFLOG", 239, bytes("02000001", "0008000108000100", "0005000a00000000", "009c0009", inner)],
  ["FreeBSD's PFLOG", 117, bytes("3d02", Buffer.alloc(62), inner)],
  ["OpenBSD's PFLOG", 117, bytes("6402", Buffer.alloc(98), inner)],
  ["PKTAP", 258, bytes("6c0000000100000001000000", Buffer.alloc(96), ethernet(inner))],
  ["PPI", 192, bytes("0000080001000000", ethernet(inner))],
  ["802.11 in PPI", 192, bytes("0000080069000000", "8801", Buffer.alloc(24), "aaaa030000000800", inner)],
  ["padded 802.11 with radiotap", 127, bytes("0000080000000000", "8801", Buffer.alloc(26), "aaaa030000000800", inner)],
];

const tunnelled = udp(5, 4789, bytes("0800000000000100", ethernet(inner)));
const piece = (fragment, payload) => ethernet(ip("203.0.113.1", "203.0.113.2", 17, payload, { fragment }));
/** `inner` in a tunnel packet that was cut in two. */
export const TUNNEL_FRAGMENTS = [piece(0x2000, tunnelled.subarray(0, 120)), piece(15, tunnelled.subarray(120))];

const fragment6 = (offset, payload) => ip(A6, B6, 0, bytes("2c00000000000000", "1100", be16(offset, 0, 7), payload));
const says = (port, text) => ip(B, A, 6, bytes(tcp(port, 1234, "PA"), Buffer.from(text)));

/** Ethernet frames of what `WRAPPINGS` lacks: IPv6, fragments, errors that quote a packet, and telling payloads. */
export const OTHER_FRAMES = [
  ...["S", "A", "FA", "R"].map((flags) => ip(A6, B6, 6, tcp(1234, 443, flags))),
  ip(B6, A6, 6, tcp(443, 1234, "SA")),
  ip(A6, B6, 51, bytes("110100000000000100000001", udp(5353, 53))),
  ip(A, B, 41, ip(A6, B6, 58, icmp(128))),
  ip(A, B, 132, bytes(be16(1, 2), Buffer.alloc(24))),
  fragment6(1, udp(53, 999)),
  fragment6(24, Buffer.alloc(16)),
  ip(A, B, 17, udp(53, 888), { fragment: 0x2000 }),
  ip(A, B, 17, Buffer.alloc(16), { fragment: 3 }),
  ip(B, A, 1, icmp(3, 3, ip(A, B, 17, udp(53, 888)))),
  ip(B6, A6, 58, icmp(1, 4, ip(A6, B6, 17, udp(5353, 53)))),
  says(21, "530 Login incorrect.\r\n"),
  says(80, "HTTP/1.1 401 Unauthorized\r\n\r\n"),
].map((packet) => ethernet(packet));
