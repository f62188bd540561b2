import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { detectIncidents, Random } from "weir-ids";
import { toCapture } from "../../generator/capture-file.ts";
import { openTraffic } from "../../src/input/open-traffic.ts";
import { textbook, traffic } from "../support/traffic.ts";
import { scratchFolder, weir } from "../support/weir.ts";
import { bytes, ethernet, ip, pcap, plainPacket, tcp, udp } from "./frames.ts";

const scratch = scratchFolder();
const [A, B, C, A6, B6] = ["192.0.2.1", "198.51.100.2", "192.0.2.3", "2001:db8::1", "2001:db8::2"];

function write(content, name = "capture.pcap") {
  writeFileSync(scratch(name), content);
  return scratch(name);
}

const inOrder = (frames) => pcap(frames.toSorted(([a], [b]) => a - b));

async function read(frames, options) {
  const packets = [];
  const sink = { addPacket: (packet) => packets.push(plainPacket(packet)) };
  return { summary: await openTraffic([write(inOrder(frames))], options).feed(sink, {}), packets };
}

const segment = (at, from = A, to = B) =>
  ethernet(ip(from, to, 6, tcp(40000, 80, "PA", { payload: 9, sequence: 9 * at })));
const times = (count, gap, frameAt, start = 0) =>
  Array.from({ length: count }, (_, at) => [start + gap * at, frameAt(at)]);
const copied = (frames, ...delays) =>
  frames.flatMap(([time, frame]) => [0, ...delays].map((delay) => [time + delay, frame]));
const SAME = ethernet(ip("203.0.113.9", B, 17, udp(7, 9)));
const stream = times(2000, 200, (at) => segment(at));

test.each([
  ["a mirror's doubles", copied(stream, 3), 2000],
  ["doubles that waited in a queue", copied(stream, 1500), 2000],
  ["three copies", copied(stream, 2, 9), 4000],
])("%s are removed and counted", async (_, frames, duplicatePackets) => {
  const { packets, summary } = await read(frames);
  expect(packets).toEqual((await read(stream)).packets);
  expect(summary).toMatchObject({ packets: 2000, frames: frames.length, duplicatePackets });
  expect((await read(frames, { asCaptured: true })).packets).toHaveLength(frames.length);
});

test("a copy that a router has passed on, on another VLAN, is a duplicate too", async () => {
  const routed = stream.map(([time, frame]) => {
    const packet = Buffer.from(frame.subarray(14));
    packet.set([63, 6, 1, 0], 8);
    return [time + 40, ethernet(bytes("00070800", packet), 0x8100)];
  });
  expect((await read([...stream, ...routed])).packets).toEqual((await read(stream)).packets);
});

test("a mirror that is switched on after a long time without one is found within a second and a bit", async () => {
  const before = times(60_000, 100, (at) => segment(at, C));
  const { summary } = await read([
    ...before,
    ...copied(
      times(5000, 1000, (at) => segment(at), 6e6),
      3,
    ),
  ]);
  expect(summary.duplicatePackets).toBeGreaterThan(5000 - 1200);
});

test("a mirror is learnt at a million packets a second too", async () => {
  const { summary } = await read(
    copied(
      times(75_000, 2, (at) => segment(at)),
      1,
    ),
  );
  expect(summary.duplicatePackets).toBeGreaterThan(75_000 - 26_000);
});

test("where only one pair of hosts is copied, a flood of identical packets beside it is kept whole", async () => {
  const plain = times(2000, 200, (at) => segment(at, C), 50);
  const { packets } = await read([...copied(stream, 3), ...plain, ...times(5000, 10, () => SAME, 300_000)]);
  const from = (source) => packets.filter((packet) => packet.source === source).length;
  expect([A, C, "203.0.113.9"].map(from)).toEqual([2000, 2000, 5000]);
});

test.each(["from", "to"])(
  "where only the packets %s one host are copied, so are those of its new peers",
  async (side) => {
    const peer = (at) => `203.0.${at >> 8}.${at & 255}`;
    const sent = times(300, 2000, (at) => segment(at, B, peer(at)));
    const received = times(300, 2000, (at) => segment(at, peer(at), B), 500);
    const [twice, once] = side === "from" ? [sent, received] : [received, sent];
    // One host in 512 shares its record with another.
    expect((await read([...copied(twice, 3), ...once])).summary.packets).toBeOneOf([600, 601, 602]);
  },
);

test("a mirror that drops some copies is not forgotten while only datagrams without an id pass", async () => {
  const scan = times(500, 20_000, (at) => ethernet(ip(C, B, 17, udp(7, at), { id: 0 })), 1e6);
  const shown = scan.flatMap((frame, at) => (at % 10 === 0 ? [frame] : copied([frame], 3)));
  expect((await read([...copied(stream, 3), ...shown])).summary.packets).toBe(2500);
});

test("retransmissions stay, however prompt and alike, with or without a mirror", async () => {
  const resent = times(2000, 200, (at) => segment(at, A6, B6)).flatMap((frame, at) =>
    at % 50 < 4 && at > 9 ? copied([frame], 700) : [frame],
  );
  expect((await read(resent)).packets).toHaveLength(resent.length);
  expect((await read(copied(resent, 3))).packets).toHaveLength(resent.length);
});

test.each([1, 100, 2400, 4000, 6000])("floods of identical packets %d µs apart lose none", async (gap) => {
  const random = new Random(gap);
  const bots = Array.from({ length: 200 }, (_, bot) => ethernet(ip(`203.0.113.${bot}`, B, 17, udp(7, 9))));
  const steady = bots.flatMap((frame, bot) => times(30, gap, () => frame, 37 * bot));
  const uneven = bots.flatMap((frame) => times(30, 0, () => frame).map(() => [random.below(30 * gap), frame]));
  const fewPorts = times(6000, gap, () => ethernet(ip(A, B, 17, udp(random.below(300), 9))));
  for (const flood of [times(6000, gap, () => SAME), steady, uneven, fewPorts]) {
    expect((await read(flood)).summary.packets).toBe(6000);
  }
});

test("a reflector that sends each datagram three times is no mirror", async () => {
  const answers = times(200, 20_000, (at) => ethernet(ip(A, B, 17, udp(1900, 80, Buffer.alloc(300 + at)), { id: 0 })));
  expect((await read(copied(answers, 8, 20))).summary.packets).toBe(600);
});

test("on a mirror, a flood of identical packets counts once", async () => {
  const { summary } = await read(copied([...stream, ...times(5000, 10, () => SAME, 300_000)], 3));
  expect(summary.packets).toBe(7000);
});

test("the weir profile gives the rows of the clean capture, and the cic profiles count every copy", () => {
  const few = stream.slice(0, 4);
  const [clean, doubled] = [write(inOrder(few), "clean.pcap"), write(inOrder(copied(few, 3)))];
  const run = weir(["flows", doubled]);
  expect(run.stdout).toBe(weir(["flows", clean]).stdout);
  expect(run.stderr).toBe("4 packets read, 0 skipped; 1 row, 0 evicted.\n4 duplicate packets removed.\n");
  expect(weir(["flows", doubled, "--profile", "cic-v4"]).stderr).toMatch(/^8 packets read/);
});

const guessing = traffic(textbook["password-guessing"](), A, { seconds: 30 }).toSorted((a, b) => a.time - b.time);
const skewed = (seconds) =>
  guessing.map((packet) => ({ ...packet, time: packet.time + (packet.from.port === 22 ? seconds : 0) }));
const unsorted = (packets) => Buffer.concat(packets.map((packet, at) => toCapture([packet]).subarray(at && 24)));
const gist = ({ reports }) => reports.map(({ incident }) => [incident.kind, incident.target]);

test.each([90, -90, 10, 3600])("two clocks %d s apart that take turns give the incidents of one", async (seconds) => {
  const found = await detectIncidents([write(unsorted(skewed(seconds)))]);
  expect(gist(found)).toEqual([["password-guessing", A]]);
  expect(found.counters).toMatchObject({ clockSkewSeconds: 0, realignedPackets: expect.toSatisfy((n) => n > 500) });
});

test("answers that are stored beside their questions, however late they came, keep their times", async () => {
  const random = new Random(3);
  const late = guessing.map((packet, at) => ({ ...packet, time: packet.time + (at % 2) * (1 + 4 * random.float()) }));
  expect((await detectIncidents([write(unsorted(late))])).counters.realignedPackets).toBe(0);
});

test("captures that are joined keep their times", async () => {
  const { counters } = await detectIncidents([write(Buffer.concat(Array(6).fill(toCapture(guessing))))]);
  expect(counters).toMatchObject({ realignedPackets: 0, clockSkewSeconds: 0, duplicatePackets: 0 });
});

test.each([90, -90])("two clocks %d s apart are named once the packets have been sorted by time", (seconds) => {
  expect(weir(["detect", write(toCapture(skewed(seconds)))]).stderr).toContain("90 seconds between the clocks");
});
