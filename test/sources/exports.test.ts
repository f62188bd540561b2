import fc from "fast-check";
import { expect, test } from "vitest";
import { netflowDatagrams } from "../../generator/record-writers.ts";
import { MOST_TEMPLATES } from "../../src/capture/records/exports/templated.ts";
import { Network } from "../../src/core/address.ts";
import { collector, oneWay, plain, T0, uint } from "./support.ts";

const join = (...parts) => Buffer.concat(parts);
const set = (id, ...parts) => join(uint(2, id, 4 + join(...parts).length), ...parts);
const ipfix = (...sets) => join(uint(2, 10, 16 + join(...sets).length), uint(4, T0 + 100, 0, 7), ...sets);
const item = (tag, ...parts) => join(uint(4, tag, join(...parts).length), ...parts);
const ADDRESSES = uint(4, 0xc0000201, 0xc0000202);
const ENDS = { from: "192.0.2.1 40000", to: "192.0.2.2 80" };

const RECORD = oneWay(ENDS.from, ENDS.to, 1.25, { end: 3.5, packets: 7, flags: 0x1b });
const [[V5], [V9]] = [5, 9].map((version) => netflowDatagrams([RECORD], version));

const KEY_FIELDS = [8, 4, 12, 4, 7, 2, 11, 2, 4, 1];
const KEY = join(ADDRESSES, uint(2, 40000, 80), uint(1, 6));
/** A variable-length name, a vendor's field that shares the packet count's number, and both directions' counts. */
const BIFLOW = ipfix(
  set(2, uint(2, 300, 12, ...KEY_FIELDS, 82, 0xffff, 0x8002, 4, 0, 9, 2, 3, 1, 8, 0x8002, 2, 0, 29305, 152, 8, 153, 8)),
  set(
    300,
    ...[uint(1, 2, 1, 1), join(uint(1, 255), uint(2, 300), Buffer.alloc(300))].map((name) =>
      join(KEY, name, uint(4, 99), uint(3, 7), uint(8, 2 ** 33), uint(2, 4), uint(8, T0 * 1000 + 250, T0 * 1000 + 750)),
    ),
    Buffer.alloc(3),
  ),
);
const SAMPLED = ipfix(
  set(3, uint(2, 400, 4, 1, 302, 1, 305, 4, 306, 4, 160, 8)),
  set(400, ...[1, 2].map((id) => join(uint(1, id), uint(4, 1, 1000 * id - 1), uint(8, T0 * 1000)))),
  set(2, uint(2, 300, 9, ...KEY_FIELDS, 2, 4, 302, 1, 22, 4, 21, 4)),
  set(300, ...[1, 2].map((id) => join(KEY, uint(4, 3), uint(1, id), uint(4, 10_000, 12_000)))),
);

const HEADER = join(uint(2, 0x4500, 1500, 0, 0, 0x4006, 0), ADDRESSES, uint(2, 40000, 80, 0, 0, 0, 0, 0x5018, 0, 0, 0));
const SFLOW = join(
  uint(4, 5, 1, 0xc0000201, 0, 1, 1000, 3),
  item(2, uint(4, 1, 1, 0)),
  item(
    1,
    uint(4, 1, 1, 512, 512, 0, 1, 2, 2),
    item(1001, uint(4, 0, 0, 0, 0)),
    item(1, uint(4, 11, 1500, 0, 40), HEADER),
  ),
  item(
    3,
    uint(4, 1, 0, 1, 64, 64, 0, 0, 1, 0, 2, 1),
    item(3, uint(4, 1500, 6), ADDRESSES, uint(4, 40000, 80, 0x18, 0)),
  ),
);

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

test("a template of empty fields is refused, since its records would never end", () => {
  const { counts } = read(ipfix(set(2, uint(2, 300, 1, 8, 0)), set(300, KEY)));
  expect(counts).toMatchObject({ malformedRecords: 1, records: 0 });
});

test("mutated and cut datagrams never throw, and give at most a record a byte", () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.constantFrom(0, 255))), { maxLength: 6 });
  const datagrams = fc.constantFrom(V5, V9, BIFLOW, SAMPLED, SFLOW);
  const property = fc.property(datagrams, edits, fc.nat(), fc.boolean(), (original, changes, length, cut) => {
    const datagram = Uint8Array.from(original);
    for (const [at, value] of changes) datagram[at % datagram.length] = value;
    const { records } = read(cut ? datagram.slice(0, length % datagram.length) : datagram);
    return records.length <= datagram.length;
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});
