import { expect, test } from "vitest";
import { flowColumns } from "../../../src/run/rows/flow-rows.ts";
import { ethernet, icmp, ip, tcp, udp } from "../../input/frames.ts";
import { scratchFolder } from "../../support/weir.ts";
import { CLIENT, CONNECTION, client, meterIn, SERVER, server, spaced } from "./support.ts";

const { meter } = meterIn(scratchFolder());
const flags = (row) => ["FIN", "SYN", "RST", "PSH", "ACK", "URG"].map((flag) => row[`${flag} Flag Count`]);
const near = (value) => expect.closeTo(value, 6);

test("each profile has its original's number of columns", () => {
  const widths = ["cic-2017", "cic-v4", "cic-corrected"].map((profile) => flowColumns(profile).length);
  expect(widths).toEqual([85, 84, 94]);
});

test("cic-2017 ends at the first FIN, leaves a reversed appendix and scrambles the flags", async () => {
  const rows = await meter(CONNECTION, { profile: "cic-2017" });
  expect(rows).toMatchObject([
    {
      ...{ "Source IP": CLIENT, "Total Fwd Packets": 4, "Total Backward Packets": 2, "Flow Duration": 500 },
      ...{ "Fwd PSH Flags": 0, "Bwd PSH Flags": 0, "Packet Length Mean": near(300 / 7), "Average Packet Size": 50 },
      ...{ Init_Win_bytes_backward: 229, "Down/Up Ratio": 0, "Subflow Fwd Packets": 4, "Fwd Header Length.1": 128 },
    },
    { "Source IP": SERVER, "Total Fwd Packets": 1, "Total Backward Packets": 1, "Flow Duration": 100 },
  ]);
  expect(rows.map(flags)).toEqual([
    [0, 0, 0, 1, 0, 0],
    [0, 0, 0, 0, 1, 1],
  ]);
  expect(rows[1]["Flow ID"]).toBe(rows[0]["Flow ID"]);
});

test("cic-2017 gives a published row, where padding counts as payload", async () => {
  const frames = spaced([client("PA", { payload: 31, header: 20 }), client("A", { header: 20 })], 4);
  expect(await meter(frames, { profile: "cic-2017" })).toMatchObject([
    {
      ...{ "Total Length of Fwd Packets": 37, "Fwd Packet Length Std": near(17.67766953), "SYN Flag Count": 1 },
      ...{ "Packet Length Mean": near(22.66666667), "Packet Length Variance": near(208.3333333) },
      ...{ "Average Packet Size": 34, act_data_pkt_fwd: 1, Init_Win_bytes_backward: -1 },
    },
  ]);
});

test("cic-v4 ends at the backward FIN and loses the last ACK", async () => {
  const rows = await meter(CONNECTION, { profile: "cic-v4" });
  expect(rows).toMatchObject([
    {
      ...{ "Total Fwd Packet": 4, "Total Bwd packets": 3, "Flow Duration": 600, Timestamp: "14/11/2023 10:13:20 PM" },
      ...{ "Fwd PSH Flags": 0, "Bwd PSH Flags": 0, "Packet Length Mean": 37.5, "Average Packet Size": near(300 / 7) },
      ...{ "Bwd Init Win Bytes": 229, "Down/Up Ratio": 0, "Subflow Fwd Packets": 0, Label: "NeedManualLabel" },
    },
  ]);
  expect(flags(rows[0])).toEqual([2, 2, 0, 2, 6, 0]);
});

test("cic-corrected keeps the whole close", async () => {
  const rows = await meter(CONNECTION, { profile: "cic-corrected" });
  expect(rows).toMatchObject([
    {
      ...{ "Total Fwd Packet": 5, "Total Bwd packets": 3, "Flow Duration": 700, Timestamp: "2023-11-14 22:13:20" },
      ...{ "Fwd PSH Flags": 1, "Bwd PSH Flags": 1, "Packet Length Mean": 37.5, "Average Packet Size": 37.5 },
      ...{ "Bwd Init Win Bytes": 29_200, "Down/Up Ratio": 0.6, "Subflow Fwd Packets": 0 },
    },
  ]);
  expect(flags(rows[0])).toEqual([2, 2, 0, 2, 7, 0]);
});

test.each([
  ["cic-v4", 1, 1],
  ["cic-corrected", 0, 2],
  ["weir", 0, 2],
])("in %s a continuation keeps its endpoints", async (profile, forward, backward) => {
  const frames = [...spaced([client("S"), server("SA")]), [200e6, server("A")], [201e6, server("A")]];
  const [, next] = await meter(frames, { profile });
  expect(next).toMatchObject({ "Src IP": CLIENT, "Total Fwd Packet": forward, "Total Bwd packets": backward });
});

test("between an address and itself, each profile chooses sides its own way", async () => {
  const local = (from, to) => ethernet(ip("127.0.0.1", "127.0.0.1", 6, tcp(from, to, "A")));
  const frames = spaced([local(5000, 80), local(80, 5000), local(5000, 80), local(80, 5000)]);
  const sides = async (profile) => (await meter(frames, { profile })).map((row) => Object.values(row).slice(8, 10));
  expect(await sides("weir")).toEqual([[2, 2]]);
  expect(await sides("cic-v4")).toEqual([[4, 0]]);
  expect((await sides("cic-2017")).flat()).toEqual([2, 0, 2, 0]);
});

test("only cic-v4 and cic-2017 read an ICMP error as the packet that it quotes", async () => {
  const error = ethernet(ip(SERVER, CLIENT, 1, icmp(3, 3, ip(CLIENT, SERVER, 17, udp(5000, 53)))));
  const protocols = async (profile) => (await meter(spaced([error, error]), { profile })).map((row) => row.Protocol);
  expect(await Promise.all(["weir", "cic-corrected", "cic-v4"].map(protocols))).toEqual([[1], [1], [17]]);
});
