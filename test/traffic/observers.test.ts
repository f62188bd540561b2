import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createDetector, detectIncidents, readPackets, writeFlows } from "weir-ids";
import { datagramCapture } from "../../generator/datagram-capture.ts";
import { netflowDatagrams, ZEEK_HEADER, zeekLine } from "../../generator/record-writers.ts";
import { openTraffic } from "../../src/input/open-traffic.ts";
import { RecordTimeline } from "../../src/traffic/records/record-timeline.ts";
import { pcap } from "../input/frames.ts";
import { exported, oneWay, plain, T0 } from "../support/records.ts";
import { textbook, traffic } from "../support/traffic.ts";
import { scratchFolder } from "../support/weir.ts";
import { dns } from "./analyzers/messages.ts";
import { client, datagrams, frames } from "./analyzers/wire.ts";

const scratch = scratchFolder();
const [CLIENT, SERVER] = ["192.0.2.1 40000", "192.0.2.2 80"];

function write(name, content) {
  writeFileSync(scratch(name), content);
  return scratch(name);
}

function joined(records, options) {
  const taken = [];
  const timeline = new RecordTimeline(
    { reach() {}, take: (record) => taken.push(plain(record)) && Number.NaN },
    { capacity: 64, ...options },
  );
  for (const record of records) timeline.addRecord(record);
  Array.from(timeline.finishing());
  return taken;
}

const stretch = (origin, start, end, rest) =>
  oneWay(CLIENT, SERVER, start, { end, packets: end - start, flags: 16, origin, ...rest });
const packetsOf = (records) => records.reduce((sum, { sent }) => sum + sent[0], 0);

test("a long flow that two exporters cut differently counts once, and whole if it moves from one to the other", () => {
  const both = () => [
    stretch(1, 0, 30),
    stretch(2, 1, 61),
    stretch(1, 30, 60),
    stretch(1, 60, 90),
    stretch(1, 90, 120),
    stretch(2, 61, 121),
  ];
  expect(packetsOf(joined(both()))).toBe(120);
  expect(packetsOf(joined(both(), { asCaptured: true }))).toBe(240);
  expect(packetsOf(joined([stretch(1, 0, 60), stretch(2, 60, 120)]))).toBe(120);
});

test("one exporter's own repeats stay, and a sample does not displace a full record", () => {
  expect(joined([stretch(1, 0, 1), stretch(1, 0, 1)])).toHaveLength(2);
  expect(joined([stretch(1, 0, 1, { sampling: 100 }), stretch(2, 0, 9)])).toHaveLength(2);
});

test("a two-way record that does not say who began is taken from the client", () => {
  const record = oneWay(SERVER, CLIENT, 0, { packets: 5, flags: 0x1b, oneWay: false, eitherWay: true });
  record.backward.set(7, 700, 0x1b);
  expect(joined([record])).toMatchObject([{ from: CLIENT, sent: [7, 700, 0x1b] }]);
});

test("guessing shows in NetFlow when its segments have no timestamp option", async () => {
  const tries = Array.from({ length: 100 }, (_, at) => {
    const ends = [`192.0.2.1 ${40000 + at}`, "192.0.2.2 21"];
    return [435, 547].map((bytes, side) => {
      const record = oneWay(ends[side], ends[1 - side], at / 5 + side / 500, { end: at / 5 + 0.04 });
      record.forward.set(9 + side, bytes, 0x1b);
      return record;
    });
  });
  const { reports } = await detectIncidents([write("guessing", datagramCapture(netflowDatagrams(tries.flat(), 9)))]);
  expect(reports.map(({ incident }) => incident.kind)).toEqual(["password-guessing"]);
});

test("two exporters, or two logs, of one link give the incident of one", async () => {
  const scan = traffic(textbook["port-scan"](), "192.0.2.10");
  const datagrams = netflowDatagrams(exported(scan, "one-way"), 9);
  const ofDomain2 = datagrams.map((datagram) => Buffer.from(datagram).fill(2, 19, 20));
  const log = ZEEK_HEADER + exported(scan, "zeek").map(zeekLine).join("");
  for (const pair of [[datagrams, ofDomain2].map((sent) => datagramCapture(sent)), [log, log]]) {
    const paths = pair.map((content, at) => write(`${at}`, content));
    const [one, two] = [await detectIncidents(paths.slice(0, 1)), await detectIncidents(paths)];
    expect(one.reports).toHaveLength(1);
    expect(two.reports.map(({ incident }) => incident.packets)).toEqual([one.reports[0].incident.packets]);
    expect(two.counters.duplicateRecords).toBe(one.counters.records);
  }
});

test.each(["NetFlow", "Zeek"])(
  "a %s file for each direction is merged, though each outgrows the table",
  async (format) => {
    const count = 20_000;
    const client = (at) => `10.1.${at % 200}.${1 + (at % 37)} ${1024 + at}`;
    const lookups = (answers) =>
      Array.from({ length: count }, (_, at) => {
        const ends = [client(at), "192.0.2.53 53"];
        return oneWay(...(answers ? ends.reverse() : ends), at / 100 + (answers ? 0.002 : 0), { protocol: 17 });
      });
    // Each datagram is captured when it is exported.
    const captured = (records) =>
      Buffer.concat(
        netflowDatagrams(records, 5).map((datagram, at) =>
          datagramCapture([datagram], { start: T0 + at * 0.3 }).subarray(at && 24),
        ),
      );
    const encode = format === "Zeek" ? (records) => ZEEK_HEADER + records.map(zeekLine).join("") : captured;
    const paths = [false, true].map((answers) => write(`answers-${answers}`, encode(lookups(answers))));
    const incidents = [];
    const detector = await createDetector({ onIncident: (incident) => incidents.push(incident) });
    const summary = await openTraffic(paths, { capacity: 4096 }).feed(detector, {});
    detector.finish();
    expect(summary).toMatchObject({ records: 2 * count, conversations: count, duplicateRecords: 0, lateRecords: 0 });
    expect(incidents).toEqual([]);
  },
);

test("a question to a multicast group is a row of the dns profile, but no detector's", async () => {
  const ask = (name, to) => frames(datagrams([client(dns(1, [[name, 1]]))]), { to });
  const path = write("names.pcap", pcap([...ask("printer.local", "224.0.0.251"), ...ask("a.example", "192.0.2.53")]));
  const asked = [];
  const detector = await createDetector({
    onIncident() {},
    onObservation: ({ type, query }) => type === "dns" && asked.push(query),
  });
  await readPackets([path], (packet) => detector.addPacket(packet));
  detector.finish();
  expect(asked).toEqual(["a.example"]);
  expect((await writeFlows([path], { profile: "dns", output: scratch("names.csv") })).rows).toBe(2);
});
