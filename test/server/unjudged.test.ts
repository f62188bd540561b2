import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { datagramCapture } from "../../generator/datagram-capture.ts";
import { ZEEK_HEADER } from "../../generator/record-writers.ts";
import { formatDetectionSummary } from "../../src/cli/views/run-summary.ts";
import { serveMetrics } from "../../src/respond/outputs/metrics.ts";
import { warningsOf } from "../../src/server/detector-view.ts";
import { ipfix, table, V5 } from "../fuzz/seeds/datagrams.ts";
import { ethernet, ip, pcap, udp } from "../input/frames.ts";
import { serve } from "../support/console.ts";
import { readLog } from "../support/records.ts";
import { scratchFolder, weir } from "../support/weir.ts";

const BLIND = "What was lost could hide an attack.";
const scratch = scratchFolder();
const server = await serve([]);
const framesTo = (to, count, protocol = 17) =>
  Array.from({ length: count }, (_, at) => [1000 * at, ethernet(ip("192.0.2.1", to, protocol, udp(1000 + at, 9)))]);
const zeekRow = (history, ...counts) =>
  `1767225600 C1 192.0.2.1 40000 192.0.2.2 80 tcp - - - - OTH - - 0 ${history} ${counts.join(" ")} -\n`.replaceAll(
    " ",
    "\t",
  );

test.each([
  [
    "an unknown link type",
    pcap(framesTo("192.0.2.2", 9), { linkType: 147 }),
    "none",
    /9 frames whose traffic could not be read/,
  ],
  ["multicast", pcap(framesTo("239.1.1.1", 9)), "none", /9 packets or flow records to multicast/],
  [
    "mostly ESP",
    pcap([...framesTo("192.0.2.2", 9, 50), ...framesTo("192.0.2.2", 2)]),
    "little",
    /9 packets or flow records that are not TCP/,
  ],
  [
    "rows without packet counts",
    ZEEK_HEADER + zeekRow("C", 0, 0, 0, 0) + zeekRow("S", "-", "-", "-", "-"),
    "none",
    /2 flow records with no packet counts/,
  ],
  ["NAT events", datagramCapture([ipfix(...table(10, [230, 1], [4]))]), "none", /Nothing here tells of an IP flow/],
])("%s is not summed up as no incidents, by the command or the console", async (_, content, coverage, cause) => {
  writeFileSync(scratch("input"), content);
  const { stderr, status } = weir(["detect", scratch("input")]);
  expect(stderr).toMatch(coverage === "none" ? /^Nothing was judged/m : /^Most of the traffic was not judged/m);
  expect([status, stderr.includes("No incidents")]).toEqual([0, false]);
  expect(stderr).toMatch(cause);
  const { json } = await server.post("/api/capture?name=input", Buffer.from(content));
  expect(json).toMatchObject({ coverage, notices: expect.arrayContaining([expect.stringMatching(cause)]) });
});

test.each([
  [
    "a frame that was captured too short",
    pcap([...framesTo("192.0.2.2", 9), [9000, ethernet(Buffer.of(0x45), 0x0800)]]),
  ],
  ["the end of a capture", pcap(framesTo("192.0.2.2", 9)).subarray(0, -5)],
  ["a broken line", `${ZEEK_HEADER}${zeekRow("S", 1, 40, 0, 0).repeat(9)}${zeekRow("S").slice(0, 20)}\n`],
  ["the end of a packed log", gzipSync(ZEEK_HEADER + zeekRow("S", 1, 40, 0, 0).repeat(9)).subarray(0, -8)],
  ["the end of captured exports", datagramCapture([V5, V5]).subarray(0, -5)],
])("the command and the console say that the loss of %s could hide an attack", async (_, content) => {
  writeFileSync(scratch("input"), content);
  expect(weir(["detect", scratch("input")]).stderr).toMatch(/some traffic was lost.*could hide an attack\.\n$/s);
  const { json } = await server.post("/api/capture?name=input", Buffer.from(content));
  expect(json).toMatchObject({ coverage: "lossy", notices: expect.arrayContaining([BLIND]) });
});

test.each(["kernelDrops", "setsWithoutTemplate", "droppedActivities", "evictedStreams", "droppedWindows"])(
  "%s could hide an attack, and an output's losses could not",
  (name) => {
    for (const tell of [formatDetectionSummary, warningsOf]) {
      expect(tell({ packets: 100, incidents: 1, [name]: 1 })).toContain(BLIND);
      expect(tell({ packets: 100, incidents: 1, webhookLosses: 1, duplicatePackets: 9 })).not.toContain(BLIND);
    }
  },
);

test("the console of a stored capture says that it was not judged", async () => {
  const stored = await serve(["--store", scratch("case.db")]);
  const overviewAfter = async (to) => {
    writeFileSync(scratch(to), pcap(framesTo(to, 9)));
    weir(["detect", scratch(to), "--store", scratch("case.db")]);
    return (await stored.get("/api/overview")).json.data;
  };
  expect(await overviewAfter("192.0.2.2")).toMatchObject({ coverage: "most", detectors: [] });
  expect(await overviewAfter("239.1.1.1")).toMatchObject({
    coverage: "little",
    detectors: [{ state: "stopped", warnings: [expect.stringContaining("multicast")] }],
  });
});

test("a little multicast is named beside the result", () => {
  writeFileSync(scratch("input"), pcap([...framesTo("192.0.2.2", 9), ...framesTo("224.0.0.251", 2)]));
  expect(weir(["detect", scratch("input")]).stderr).toMatch(
    /^No incidents in .*\n2 packets or flow records to multicast/,
  );
});

test("the metrics give the share that was judged, and the losses that could hide an attack", async () => {
  let url = "";
  const counters = { packets: 6, unjudgedMulticast: 4, unreadFrames: 2, kernelDrops: 8, webhookLosses: 5 };
  const metrics = await serveMetrics("0", () => counters, {
    onNotice: (notice) => (url = /http\S+metrics/.exec(notice)[0]),
  });
  const text = await (await fetch(url)).text();
  expect(text).toContain("\nweir_judged_share 0.125\n");
  expect(text).toMatch(/could hide an attack\n.*\nweir_losses_that_could_hide_attack_total 10\n/);
  await metrics.close();
});

test("answers to a host whose own checksums Zeek refused are not taken for unasked", () => {
  const { records } = readLog(ZEEK_HEADER + zeekRow("^hCadf", 0, 0, 5, 900));
  expect(records).toMatchObject([{ from: "192.0.2.1 40000", sent: [1, Number.NaN, -1] }]);
});
