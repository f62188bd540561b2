import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readRecords } from "weir-ids";
import { datagramCapture } from "../../generator/datagram-capture.ts";
import {
  ASA,
  asaEvents,
  BIFLOW,
  BY_INTERFACE,
  ENDS,
  ipfix,
  KEY,
  KEY_FIELDS,
  MERAKI,
  NO_BOOT_TIME,
  netflow9,
  POST_COUNTS,
  set,
  table,
  V5,
  V9,
} from "../fuzz/seeds/datagrams.ts";
import { collector, T0, uint } from "../support/records.ts";
import { scratchFolder } from "../support/weir.ts";

const scratch = scratchFolder();

function read(datagrams, options = {}) {
  const notices = [];
  const { send, ...result } = collector({ ...options, onNotice: (notice) => notices.push(notice) });
  for (const datagram of datagrams) send(datagram);
  return { ...result, notices };
}

async function inCapture(datagrams, describe) {
  const described = [];
  writeFileSync(scratch("exports.pcap"), datagramCapture(datagrams));
  await readRecords([scratch("exports.pcap")], (record) => described.push(describe(record)));
  return described;
}

const sides = ({ records }) => records.map(({ sent, returned }) => [...sent.slice(0, 2), ...returned.slice(0, 2)]);
const rates = ({ records }) => records.map(({ sampling }) => sampling);

test("the ASA's updates count once, as payload, and its teardown adds only what they left out", async () => {
  const payloads = ({ forward, backward, start, end }) => [
    forward.payloadBytes,
    backward.payloadBytes,
    (end - start) / 1e6,
  ];
  const others = asaEvents([2, 5, 10, 5, 50], [2, 2, 30, 7, 90], [3, 2, 1, 80, 700], [3, 5, 1, 80, 700]);
  expect(await inCapture([ASA, others], payloads)).toEqual([
    [100, 2000, 60],
    [10, 500, 30],
    [5, 50, 10],
    [2, 40, 20],
    [80, 700, 1],
  ]);
});

test("a created flow and a NAT event are no traffic, but a denied flow is one unanswered packet", () => {
  const result = read([netflow9(...table(9, [233, 1], [1], [3])), ipfix(...table(10, [230, 1], [4], [5]))]);
  expect(result.records).toMatchObject([{ sent: [1, Number.NaN, -1], returned: [0, 0, 0] }]);
  expect(result.counts.otherRecords).toBe(3);
});

test("a firewall's totals count what its earlier records had not, and its deltas count as they are", () => {
  const fields = [233, 1, 22, 4, 85, 8, 86, 8, 1, 8, 2, 8];
  const barracuda = table(10, fields, [1, 7, 60, 1, 60, 1], [2, 7, 500, 4, 440, 3], [2, 8, 65, 1, 0, 0]);
  expect(sides(read([ipfix(...barracuda)]))).toEqual([
    [1, 60, 0, 0],
    [3, 440, 0, 0],
    [1, 65, 0, 0],
  ]);
  const paloAlto = table(9, [233, 1, 1, 8, 2, 4], [1, 60, 1], [5, 300, 3], [2, 80, 2]);
  expect(read([netflow9(...paloAlto)]).counts).toMatchObject({ packets: 6, bytes: 440 });
});

test.each(Object.entries({ V5, V9, BIFLOW }))("%s may be filled up with zeros", async (_, datagram) => {
  const ports = ({ sourcePort }) => sourcePort;
  const padded = await inCapture([Buffer.concat([datagram, Buffer.alloc(1001)])], ports);
  expect(padded).toEqual(await inCapture([datagram], ports));
  expect(padded).toContain(40000);
});

test.each([
  ["Huawei's field 232", netflow9(...table(9, [1, 4, 2, 4, 232, 2], [500, 5, 1]))],
  ["FortiOS's fields 23 and 24", netflow9(...table(9, POST_COUNTS, [500, 5, 500, 5]))],
  ["FreeBSD's fields 23 and 24", netflow9(...table(9, POST_COUNTS, [500, 5, 0, 0]))],
  ["IPFIX's fields 23 and 24", ipfix(...table(10, POST_COUNTS, [500, 5, 9000, 8]))],
])("%s leaves a record one-way", async (_, datagram) => {
  const shape = ({ oneWay, forward, backward }) => [oneWay, forward.packets, backward.packets];
  expect(await inCapture([datagram], shape)).toEqual([[true, 5, 0]]);
});

test("Meraki's fields 23 and 24 are the other direction, even when both sent as much", () => {
  const ping = netflow9(...table(9, POST_COUNTS, [84, 1, 84, 1]));
  expect(sides(read([MERAKI, ping]))).toEqual([
    [5, 500, 8, 9000],
    [1, 60, 0, 0],
    [1, 84, 1, 84],
  ]);
});

test("a two-way record is turned round if its direction or its times say that the destination began", () => {
  const reverse = (element, length) => [0x8000 | element, length, 0, 29305];
  const template = set(2, uint(2, 300, 10, ...KEY_FIELDS, 2, 1, ...reverse(2, 1), 239, 1, 152, 8, ...reverse(152, 8)));
  const row = (direction, lag) => Buffer.concat([KEY, uint(1, 3, 2, direction), uint(8, T0 * 1000, T0 * 1000 + lag)]);
  const { records } = read([ipfix(template, set(300, row(1, -5), row(2, 0), row(0, -5), row(0, 5)))]);
  expect(records.map(({ from }) => from)).toEqual([ENDS.from, ENDS.to, ENDS.to, ENDS.from]);
});

test("each interface has its own sampling rate, given as an interval or a probability", () => {
  expect(rates(read([BY_INTERFACE]))).toEqual([100, 500, 100, 1]);
  const options = [set(1, uint(2, 400, 4, 4, 2, 2, 34, 4)), set(400, uint(2, 1), uint(4, 10), uint(2, 2), uint(4, 20))];
  expect(rates(read([netflow9(...options, ...table(9, [2, 4, 10, 2], [1, 1], [1, 2]))]))).toEqual([10, 20]);
});

test("a rate that cannot be right is named once, and --sampling overrides it", () => {
  const stating = (...stated) => [netflow9(...table(9, [2, 4, 34, 4], ...stated.map((rate) => [1, rate])))];
  const reversed = stating(0x01000000, 0x64000000, 0xe8030000, 65_536);
  expect(rates(read(reversed))).toEqual([1, 100, 1000, 65_536]);
  expect(read(reversed).notices).toEqual([expect.stringMatching(/192\.0\.2\.1 .*bytes reversed.*--sampling/)]);
  expect(rates(read(reversed, { sampling: 7 }))).toEqual([7, 7, 7, 65_536]);
  expect(read(stating(0xffffffff))).toMatchObject({
    records: [{ sampling: 1 }],
    notices: [expect.stringMatching(/cannot be right/)],
  });
});

test("without a boot time, flows keep their distances, across datagrams and until the exporter restarts", () => {
  const later = (seconds, first, last) => {
    const datagram = ipfix(...table(10, [2, 4, 22, 4, 21, 4], [1, first, last]));
    datagram.writeUInt32BE(T0 + seconds, 4);
    return datagram;
  };
  const { records } = read([NO_BOOT_TIME, later(105, 6000, 7000), later(9000, 500, 1500)]);
  expect(records.map(({ times }) => times)).toEqual([
    [92, 93],
    [96, 100],
    [95, 95],
    [97, 98],
    [8999, 9000],
  ]);
});
