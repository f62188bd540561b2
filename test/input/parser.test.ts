import { mkdirSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { formatCapture } from "../../src/cli/views/capture.ts";
import { describeCapture } from "../../src/input/packets/describe-capture.ts";
import { readPackets } from "../../src/input/read-packets.ts";
import { inner, outer, TUNNEL_FRAGMENTS, WRAPPINGS } from "../fuzz/seeds/frames.ts";
import { scratchFolder } from "../support/weir.ts";
import { be16, bytes, ethernet, ip, parse, pcap, pcapng, START, tcp, udp } from "./frames.ts";

const scratch = scratchFolder();
const [A, B, A6, B6] = ["192.0.2.1", "198.51.100.2", "2001:db8::1", "2001:db8::2"];
const INNER = { source: A, destination: B, sourcePort: 1234, destinationPort: 80, ipLength: 152, payloadLength: 100 };
const frames = [0, 500_000, 2_000_000].map((time) => [time, ethernet(inner)]);

test.each(WRAPPINGS)("finds the packet under %s", (_, linkType, frame) => {
  expect(parse(pcap([[0, frame]], { linkType })).packets).toMatchObject([INNER]);
});

test("junk sent to a tunnel port stays a UDP packet", () => {
  const junk = outer(17, udp(5, 4789, bytes("0800000000000100", ethernet(Buffer.alloc(40, 0x41), 0x0800))));
  expect(parse(pcap([[0, junk]])).packets).toMatchObject([{ destination: "203.0.113.2", destinationPort: 4789 }]);
});

test("a fragmented tunnel packet is its inner packet, once, and surplus fragments still count", () => {
  const [first, rest] = TUNNEL_FRAGMENTS;
  const { packets, summary } = parse(pcap([first, rest, rest].map((frame) => [0, frame])));
  expect(packets).toMatchObject([INNER, { destination: "203.0.113.2", destinationPort: 4789 }]);
  expect(summary.skipped).toEqual({ "tunnel-fragment": 1 });
});

test("a tunnel whose fragments come last first does not look like a flood of them", () => {
  const numbered = (id) => TUNNEL_FRAGMENTS.map((frame) => [0, Buffer.from(frame).fill(id, 19, 20)]);
  const { packets, summary } = parse(pcap([1, 2, 3, 4].flatMap((id) => numbered(id).reverse())));
  expect(packets).toMatchObject([{ destination: "203.0.113.2" }, INNER, INNER, INNER, INNER]);
  expect(summary.skipped).toEqual({ "tunnel-fragment": 3 });
});

test("ARP in a tunnel is ARP, and an encrypted wireless frame is skipped as such", () => {
  const arp = outer(17, udp(5, 8472, bytes("0800000000000100", ethernet(Buffer.alloc(28), 0x0806))));
  expect(parse(pcap([[0, arp]])).summary.skipped).toEqual({ arp: 1 });
  expect(parse(pcap([[0, bytes("0841", inner)]], { linkType: 105 })).summary.skipped).toEqual({ encrypted: 1 });
});

test.each([
  ["big-endian nanosecond pcap", pcap(frames, { bigEndian: true, nanoseconds: true })],
  ["big-endian nanosecond pcapng", pcapng(frames, { bigEndian: true, resolution: 9 })],
  ["millisecond pcapng", pcapng(frames, { resolution: 3 })],
  ["binary-resolution pcapng", pcapng(frames, { resolution: 0x80 | 20 })],
  [
    "pcap files joined with cat",
    bytes(pcap(frames.slice(0, 1)), pcap([]), pcap(frames.slice(1), { bigEndian: true, nanoseconds: true })),
  ],
  ["pcapng of two sections", bytes(pcapng(frames.slice(0, 1), { bigEndian: true }), pcapng(frames.slice(1)))],
])("%s gives the same packets at any chunk size", (_, file) => {
  for (const size of [1, 7, 100, 1000]) expect(parse(file, size).packets).toEqual(parse(pcap(frames)).packets);
});

test("lengths are those on the wire, with a short snap length or segmentation offload", () => {
  expect(parse(pcap(frames, { snapLength: 54 })).packets[0]).toMatchObject({ ...INNER, payloadCaptured: 0 });
  const offloaded = ethernet(ip(A, B, 6, tcp(1, 2, "A", { payload: 70_000 }), { length: 0 }));
  expect(parse(pcap([[0, offloaded]], { snapLength: 96 })).packets[0].payloadLength).toBe(70_000);
});

test("extension headers are walked, and later fragments take their first's ports or none", () => {
  const fragment6 = (offset, id, payload) =>
    ip(A6, B6, 0, bytes("2c00000000000000", "1100", be16(offset, 0, id), payload));
  const packets = [
    fragment6(1, 7, udp(53, 999)),
    ip(A, B, 17, udp(53, 888), { fragment: 0x2000 }),
    fragment6(24, 7, Buffer.alloc(16, 9)),
    ip(A, B, 17, Buffer.alloc(16, 9), { fragment: 3 }),
    ip(A, B, 17, Buffer.alloc(16, 9), { fragment: 3, id: 2 }),
  ];
  const read = parse(pcap(packets.map((packet) => [0, ethernet(packet)]))).packets;
  expect(read.map((packet) => packet.destinationPort)).toEqual([999, 888, 999, 888, 0]);
  expect(read.map((packet) => packet.payloadLength)).toEqual([10, 10, 16, 16, 16]);
});

test("skipped frames are counted by reason", () => {
  const bad = [
    ethernet(inner, 0x0806),
    ethernet(inner, 0x88cc),
    ethernet(inner).subarray(0, 40),
    ethernet(ip(A, B, 6, inner, { length: 5 })),
  ];
  const { summary } = parse(pcap(bad.map((frame) => [0, frame])));
  expect(summary).toMatchObject({
    frames: 4,
    packets: 0,
    skipped: { arp: 1, "not-ip": 1, truncated: 1, malformed: 1 },
  });
  expect(parse(pcap(frames, { linkType: 147 })).summary.skipped).toEqual({ "unknown-link-type": 3 });
});

test("a cut-off or damaged file gives its packets so far and a notice; another kind of file is refused", () => {
  const cut = parse(pcapng(frames).subarray(0, -9));
  expect([cut.packets.length, cut.notices]).toEqual([2, [expect.stringMatching(/cut off at byte/)]]);
  const damaged = parse(bytes(pcap(frames), Buffer.alloc(40, 255)));
  expect([damaged.packets.length, damaged.notices]).toEqual([3, [expect.stringMatching(/damaged at byte 570/)]]);
  expect(() => parse(Buffer.from("name,value\n1,2\n"))).toThrow(/not a pcap or pcapng capture/);
  expect(() => parse(pcap([]).subarray(0, 20))).toThrow(/inside its header/);
});

test("a folder of rotated files is one stream in time order, whatever their names and formats", async () => {
  mkdirSync(scratch("rotated"));
  const files = {
    a: pcapng([frames[2]]),
    b: gzipSync(pcap([frames[0]])),
    c: pcap([frames[1]]),
    d: "",
    notes: "Taken on Monday",
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(scratch("rotated", name), content);
  const [times, notices] = [[], []];
  await readPackets([scratch("rotated")], ({ time }) => times.push(time - START), {
    onNotice: (notice) => notices.push(notice),
  });
  expect(times).toEqual([0, 500_000, 2_000_000]);
  expect(notices).toEqual([expect.stringMatching(/not a capture: .*d, .*notes/)]);
  const description = await describeCapture([scratch("rotated")]);
  expect(description).toMatchObject({ files: 3, seconds: 2, bytes: 456, destinations: [{ address: B, packets: 3 }] });
  expect(formatCapture(description)).toMatch(/TCP +3 +456/);
});
