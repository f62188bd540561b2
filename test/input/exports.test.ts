import { expect, test } from "vitest";
import { netflowDatagrams } from "../../generator/record-writers.ts";
import { Network } from "../../src/core/address.ts";
import { MOST_TEMPLATES } from "../../src/input/exports/templated.ts";
import { BIFLOW, ENDS, ipfix, KEY, KEY_FIELDS, RECORD, SAMPLED, SFLOW, set, V5, V9 } from "../fuzz/seeds/datagrams.ts";
import { collector, plain, uint } from "../support/records.ts";

function read(...datagrams) {
  const { send, ...result } = collector();
  for (const datagram of datagrams) send(datagram);
  return result;
}

test("NetFlow v5 and v9 give the record that was sent", () => {
  expect(read(V5, V9).records).toEqual([plain(RECORD), plain(RECORD)]);
});

test("NetFlow v5 states its sampling rate, and its uptime may wrap within a flow", () => {
  const datagram = Buffer.from(V5);
  datagram.writeUInt16BE(0x4000 | 100, 22);
  datagram.set(uint(4, 500), 4);
  datagram.set(uint(4, 2 ** 32 - 1500, 0), 24 + 24);
  expect(read(datagram).records).toMatchObject([{ sampling: 100, times: [2, 3.5] }]);
});

test("a firewall that counts only bytes still tells which connections were answered", () => {
  const template = set(2, uint(2, 300, 7, ...KEY_FIELDS, 231, 4, 232, 4));
  const { records } = read(ipfix(template, set(300, KEY, uint(4, 400, 900), KEY, uint(4, 60, 0))));
  expect(records).toMatchObject([{ returned: [1, 900, -1] }, { returned: [0, 0, 0] }]);
});

test("IPFIX takes variable lengths, vendors' fields, short and long integers, reverse counts and padding", () => {
  const expected = { ...ENDS, times: [0.25, 0.75], sent: [7, 2 ** 33, -1], returned: [4, Number.NaN, -1] };
  expect(read(BIFLOW)).toMatchObject({ records: [expected, expected], counts: { malformedRecords: 0 } });
});

test("options records give each sampler's rate and the time at which uptime began", () => {
  const { records, counts } = read(SAMPLED);
  expect(records).toMatchObject([1000, 2000].map((sampling) => ({ sampling, times: [10, 12] })));
  expect(counts.packets).toBe(9000);
});

test("a stated rate wins over the one given for silent exporters", () => {
  const { send, records } = collector({ sampling: 50 });
  for (const datagram of [V5, V9, SAMPLED]) send(datagram);
  expect(records.map(({ sampling }) => sampling)).toEqual([50, 50, 1000, 2000]);
});

test("sFlow gives a record for each sample of either form, and passes over counters", () => {
  const expected = [512, 64].map((sampling) => ({ ...ENDS, sampling, sent: [1, 1500, 0x18], times: [0, 0] }));
  expect(read(SFLOW)).toMatchObject({ records: expected, counts: { otherRecords: 1, malformedRecords: 0 } });
});

test("templates belong to their exporter, and only permitted exporters are read", () => {
  const [first, second] = netflowDatagrams(Array(31).fill(RECORD), 9);
  const { send, counts } = collector({ exporters: [Network.parse("192.0.2.0/24")] });
  send(first);
  send(second, "192.0.2.9");
  send(first, "198.51.100.1");
  send(second);
  expect(counts).toMatchObject({ records: 31, setsWithoutTemplate: 1, refusedDatagrams: 1 });
});

test("templates are bounded, and those announced longest ago go first", () => {
  const template = (id) => ipfix(set(2, uint(2, id, 5, ...KEY_FIELDS)));
  const announced = Array.from({ length: MOST_TEMPLATES + 1 }, (_, at) => template(256 + at));
  const { counts } = read(...announced, ipfix(set(256, KEY), set(257, KEY)));
  expect(counts).toMatchObject({ evictedTemplates: 1, setsWithoutTemplate: 1, records: 1 });
});

test("templates full of fields of variable length take little memory", () => {
  const fields = Array.from({ length: 256 }, () => [82, 0xffff, 210, 1]).flat();
  const announced = Array.from({ length: 4096 }, (_, at) => ipfix(set(2, uint(2, 256 + at, 512, ...fields))));
  const before = process.memoryUsage().heapUsed;
  expect(read(...announced).counts.malformedRecords).toBe(0);
  expect(process.memoryUsage().heapUsed - before).toBeLessThan(100e6);
});

test.each([
  ["in a row", [uint(1, 0), uint(1, 2, 7, 7), uint(1, 255, 0, 1, 7)], 1],
  ["that overrun their set", [uint(1, 0), uint(1, 0), uint(1, 255, 1, 0, 7)], 0],
])("fields of variable length %s hide or invent no field", (_, texts, records) => {
  const template = set(2, uint(2, 300, 9, 82, 0xffff, 83, 0xffff, 210, 1, ...KEY_FIELDS, 96, 0xffff));
  const result = read(ipfix(template, set(300, texts[0], texts[1], uint(1, 9), KEY, texts[2])));
  expect(result).toMatchObject({ records: Array(records).fill(ENDS), counts: { malformedRecords: 1 - records } });
});

test("a template of empty fields is refused, since its records would never end", () => {
  const { counts } = read(ipfix(set(2, uint(2, 300, 1, 8, 0)), set(300, KEY)));
  expect(counts).toMatchObject({ malformedRecords: 1, records: 0 });
});
