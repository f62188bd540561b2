import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { CaptureParser } from "../../../src/input/packets/capture-parser.ts";
import { FlowRows, flowColumns } from "../../../src/run/rows/flow-rows.ts";
import { writeFlows } from "../../../src/run/rows/write-flows.ts";
import { JSON_LINES } from "../../../src/table/write/text-formats.ts";
import { FlowMeter } from "../../../src/traffic/meter/flow-meter.ts";
import { FLOW_PROFILES, findFlowProfile } from "../../../src/traffic/meter/profiles.ts";
import { be16, bytes, ethernet, icmp, ip, pcap, pcapng, START, tcp, udp } from "../../input/frames.ts";
import { jsonLines, scratchFolder } from "../../support/weir.ts";
import { CLIENT, CONNECTION, client, datagram, meterIn, SERVER, server, spaced } from "./support.ts";

const { meter, meterFiles, store } = meterIn(scratchFolder());
const packetsOf = (row) => row["Total Fwd Packet"] + row["Total Bwd packets"];
const sum = (rows, value) => rows.reduce((total, row) => total + value(row), 0);

/** A meter that is fed by hand, as a live link feeds it. */
function liveMeter(name = "weir", capacity = 64) {
  const profile = findFlowProfile(name);
  const encoder = JSON_LINES.encoder(flowColumns(name));
  const rows = new FlowRows(profile, encoder);
  const flows = new FlowMeter(profile, (records, at) => rows.write(records, at), capacity);
  const parser = new CaptureParser((packet) => flows.addPacket(packet));
  return { flows, parser, take: () => jsonLines(`${encoder.take().bytes}`) };
}

test("FIN, FIN, ACK is one flow that says why it ended, also across two rotated files", async () => {
  const { rows } = await meterFiles([pcapng(CONNECTION.slice(4)), pcap(CONNECTION.slice(0, 4))]);
  expect(rows).toMatchObject([
    {
      ...{ "Total Fwd Packet": 5, "Total Bwd packets": 3, "End Reason": "fin", "Subflow Fwd Packets": 5 },
      ...{ Timestamp: "2023-11-14T22:13:20.000000Z", "Active Max": 700, "Bwd Seg Size Min": 32 },
      ...{ "Total TCP Retrans. Count": 0, "Fwd IP Bytes": 360, "Packet Length Variance": expect.closeTo(5535.714286) },
    },
  ]);
});

test("three PSH packets and four client data packets are counted right", async () => {
  const data = ["PA", "PA", "A", "PA"].map((flags, at) => client(flags, { payload: 10, sequence: 10 * at }));
  expect(await meter(spaced(data))).toMatchObject([
    {
      "Fwd PSH Flags": 3,
      "PSH Flag Count": 3,
      "Fwd Act Data Pkts": 4,
      "Fwd Bytes/Bulk Avg": 40,
      "Bwd Packet/Bulk Avg": 0,
    },
  ]);
});

test("repeated data is a retransmission; a repeated ACK is not", async () => {
  const data = client("A", { payload: 10, sequence: -5 });
  const frames = spaced([data, client("A", { payload: 10, sequence: 5 }), server("A"), server("A"), data]);
  expect(await meter(frames)).toMatchObject([{ "Fwd TCP Retrans. Count": 1, "Bwd TCP Retrans. Count": 0 }]);
});

test("a SYN+ACK recorded before its SYN swaps no sides and gives no negative time", async () => {
  const [syn, synAck, ...rest] = CONNECTION;
  expect(await meter([synAck, syn, ...rest])).toEqual(await meter(CONNECTION));
});

test("ARP gives no flow, and a ping with its reply is one ICMP flow", async () => {
  const ping = [ethernet(ip(CLIENT, SERVER, 1, icmp(8))), ethernet(ip(SERVER, CLIENT, 1, icmp(0)))];
  const arp = ethernet(bytes("0001080006040001", Buffer.alloc(20)), 0x0806);
  const frames = spaced([arp, arp, ...ping]);
  expect(await meter(frames)).toMatchObject([{ Protocol: 1, "ICMP Type": 8, "Total Bwd packets": 1, "Src Port": 0 }]);
  for (const profile of FLOW_PROFILES) expect(await meter(frames, { profile })).toHaveLength(1);
});

test("IPv6 fragments behind an extension header join their flow", async () => {
  const part = (offset, payload) =>
    ethernet(ip("2001:db8::1", "2001:db8::2", 60, bytes("2c000000000000001100", be16(offset, 0, 1), payload)));
  expect(await meter(spaced([part(1, udp(53, 999)), part(24, Buffer.alloc(16, 7))]))).toMatchObject([
    { "Src IP": "2001:db8::1", "Dst Port": 999, "Total Fwd Packet": 2, "Total Length of Fwd Packet": 26 },
  ]);
});

test("a one-packet flow is kept, with finite values", async () => {
  const [row] = await meter([[0, client("S")]]);
  expect(row).toMatchObject({ "Flow Duration": 0, "Flow Packets/s": 0, "End Reason": "end-of-input" });
  expect(Object.values(row)).not.toContain(null);
});

test("the Community ID is the specification's", async () => {
  const frame = ethernet(ip("128.232.110.120", "66.35.250.204", 6, tcp(34_855, 80, "S")));
  expect((await meter([[0, frame]]))[0]["Community ID"]).toBe("1:LQU9qZlK+B5F3KDmev6m5PMibrg=");
});

test("a reset connection's port can be used again at once", async () => {
  const rows = await meter(spaced([client("S"), server("RA"), client("S"), server("SA")]));
  expect(rows.flatMap((row) => [packetsOf(row), row["End Reason"]])).toEqual([2, "reset", 2, "end-of-input"]);
});

test("a connection that never closes is reported on packet time, and on the clock when the link is silent", () => {
  const { flows, parser, take } = liveMeter();
  parser.push(pcap(spaced(Array(130).fill(client("A")), 1e6)));
  expect(take()).toMatchObject([{ "Total Fwd Packet": 121, "End Reason": "timeout" }]);
  flows.advanceTo(START + 250e6);
  expect(take()).toMatchObject([{ "Total Fwd Packet": 9, "Total Connection Flow Time": 129e6 }]);
});

test("one wrong timestamp does not end the other flows", async () => {
  const frames = [CONNECTION[0], [9e13, datagram("192.0.2.9", SERVER)], ...CONNECTION.slice(1)];
  expect((await meter(frames)).map(packetsOf).sort()).toEqual([1, 8]);
});

test("a flood through a small table loses no packet, is counted, and spares a conversation", async () => {
  const flood = Array.from({ length: 3000 }, (_, at) => datagram(`10.0.${at >> 8}.${at & 255}`, SERVER));
  const frames = spaced([client("S"), server("SA"), ...flood, client("A")]);
  const { rows, summary } = await meterFiles([pcap(frames)], { maxFlows: 100 });
  expect(sum(rows, packetsOf)).toBe(frames.length);
  expect([summary.evicted, sum(rows, (row) => row["End Reason"] === "evicted")]).toEqual([2901, 2901]);
  expect(rows.filter((row) => row.Protocol === 6).map(packetsOf)).toEqual([3]);
});

const host = fc.nat(2).map((number) => `192.0.2.${number}`);
const port = fc.constantFrom(80, 5000);
const segment = fc.oneof(
  fc
    .tuple(port, port, fc.constantFrom("S", "SA", "A", "PA", "FA", "R"), fc.record({ payload: fc.nat(50) }))
    .map((fields) => [6, tcp(...fields)]),
  fc.tuple(port, port).map((ports) => [17, udp(...ports)]),
  fc.constantFrom(0, 3, 8).map((type) => [1, icmp(type)]),
);
const traffic = (gaps) =>
  fc
    .array(fc.tuple(fc.constantFrom(...gaps), host, host, segment), { minLength: 1, maxLength: 150, size: "max" })
    .map((steps) => {
      let time = 0;
      return steps.map(([gap, from, to, transport]) => {
        time += gap;
        return [time, ethernet(ip(from, to, ...transport))];
      });
    });
const GAPS = [1, 1, 300, 300, 1.5e6, 6e6, 50e6];

test("packets and bytes in the rows add up to those read, in any time order and table size", () => {
  const addsUp = (frames, capacity) => {
    const { flows, parser, take } = liveMeter("weir", capacity);
    parser.push(pcap(frames));
    Array.from(flows.finishing());
    const rows = take();
    expect(sum(rows, packetsOf)).toBe(frames.length);
    expect(sum(rows, (row) => row["Fwd IP Bytes"] + row["Bwd IP Bytes"])).toBe(parser.summary.bytes);
    for (const row of rows) {
      expect(row["Flow IAT Mean"] * (packetsOf(row) - 1)).toBeCloseTo(row["Flow Duration"], 1);
      expect(
        Math.min(row["Flow IAT Min"], row["Fwd IAT Min"], row["Bwd IAT Min"], row["Fwd Bulk Rate Avg"]),
      ).toBeGreaterThanOrEqual(0);
    }
  };
  fc.assert(fc.property(traffic([...GAPS, -200, -3e6, -200e6]), fc.integer({ min: 1, max: 40 }), addsUp), {
    seed: 1,
    numRuns: 60,
  });
});

test.each(FLOW_PROFILES)("%s rows do not depend on chunks, file boundaries or clock ticks", async (profile) => {
  const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();
  const agree = async (frames, cut, chunkSize) => {
    const split = await meterFiles([pcapng(frames.slice(cut)), pcap(frames.slice(0, cut))], { profile });
    const { flows, parser, take } = liveMeter(profile, 1000);
    for (const frame of frames) {
      flows.advanceTo(START + frame[0]);
      const file = pcap([frame]);
      for (let at = 0; at < file.length; at += chunkSize) parser.push(file.subarray(at, at + chunkSize));
      parser.end();
    }
    Array.from(flows.finishing());
    expect(sorted(take())).toEqual(sorted(split.rows));
  };
  await fc.assert(fc.asyncProperty(traffic(GAPS), fc.nat(100), fc.integer({ min: 1, max: 90 }), agree), {
    seed: 2,
    numRuns: 12,
  });
});

test.each(["csv", "parquet"])("%s rows and label counts are the same at any thread count", async (format) => {
  // Enough bytes for a helper thread, and enough flows for two row groups.
  const frame = (at) => ethernet(ip(`10.0.${at >> 8}.${at & 255}`, SERVER, 6, tcp(5000, 80, "PA", { payload: 200 })));
  const capture = store(
    pcap(
      spaced(
        Array.from({ length: 9000 }, (_, at) => frame(at)),
        1e5,
      ),
    ),
  );
  const labels = store("label,src_ip\nX,10.0.8.0/21");
  const written = async (threads) => {
    const output = store("");
    const summary = await writeFlows([capture], { labels, threads, output, format });
    return { summary, digest: hash("sha256", readFileSync(output)) };
  };
  const helped = await written(2);
  expect(helped).toEqual(await written(1));
  expect(helped.summary.labels).toEqual({ X: 2048, BENIGN: 6952 });
});
