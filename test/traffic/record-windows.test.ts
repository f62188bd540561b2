import fc from "fast-check";
import { expect, test } from "vitest";
import { Random } from "../../src/core/random.ts";
import { Flow } from "../../src/traffic/meter/record.ts";
import { recordFlows } from "../../src/traffic/records/record-flows.ts";
import { RecordWindows } from "../../src/traffic/records/record-windows.ts";
import { TickQueue } from "../../src/traffic/tick-queue.ts";
import { Count } from "../../src/traffic/windows/activity.ts";
import { HostWindows } from "../../src/traffic/windows/host-windows.ts";
import { View } from "../../src/traffic/windows/window-key.ts";
import { hostWindowRow } from "../../src/traffic/windows/window-rows.ts";
import { oneWay, T0 } from "../support/records.ts";

const [CLIENT, SERVER] = ["192.0.2.1 40000", "192.0.2.2 80"];
const FULL = 0x1b;
const range = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const probe = (at, time) => oneWay(CLIENT, `192.0.2.2 ${at + 1}`, time);
const sum = (windows, count) => windows.reduce((total, { totals }) => total + totals[count], 0);

/** Collects every pair window of `seconds`, however slight, unless `leastEvidence` says otherwise. */
function watch({ seconds = 60, leastEvidence = 1e-3, ...options } = {}) {
  const closed = [];
  const onWindows = (windows) => {
    for (const window of windows.filter((window) => window.view === View.pair && window.seconds === seconds)) {
      closed.push({ ...hostWindowRow(window), at: window.start / 1e6 - T0, totals: [...window.totals] });
    }
  };
  const windows = new HostWindows({ leastEvidence, onWindows });
  const sink = new RecordWindows(windows, { capacity: 1024, ...options });
  const finish = () => {
    Array.from(sink.finishing());
    windows.finish();
    return closed;
  };
  return { sink, closed, finish };
}

function windowsOf(records, options) {
  const { sink, finish } = watch(options);
  for (const record of records) sink.addRecord(record);
  return finish();
}

test.each([
  ["the earlier SYN", [CLIENT, SERVER], { flags: FULL }, { flags: FULL, delay: 0.01 }],
  ["the earlier SYN, even from the lower port", [SERVER, CLIENT], { flags: FULL }, { flags: FULL, delay: 0.01 }],
  ["the higher port, when the times are equal", [CLIENT, SERVER], { flags: FULL }, { flags: FULL }],
  ["a bare SYN", [SERVER, CLIENT], { flags: 2 }, { flags: 0x12 }],
  ["a SYN+ACK that met a reset", [SERVER, CLIENT], { flags: 0x12 }, { flags: 4 }],
  ["the higher port, in a connection met midway", [CLIENT, SERVER], { flags: 0x10 }, { flags: 0x18, delay: -1 }],
])("two directions are one conversation, in either order, begun by %s", (_, [from, to], asked, answer) => {
  const pair = () => [
    oneWay(from, to, 2, { ...asked, packets: 3 }),
    oneWay(to, from, 2 + (answer.delay ?? 0), { flags: answer.flags, packets: 6 }),
  ];
  for (const records of [pair(), pair().reverse()]) {
    const features = { conversations: 1, packets_per_conversation: 3, replies_per_packet: 2 };
    expect(windowsOf(records)).toMatchObject([{ source: from.split(" ")[0], features }]);
  }
});

test("what a record cannot tell is missing, and it proves no handshake", () => {
  const [{ features, totals }] = windowsOf(
    [CLIENT, SERVER].map((end, at) => oneWay(end, [SERVER, CLIENT][at], 1, { flags: FULL })),
  );
  const missing = ["requests_per_second", "payload_packet_share", "fragment_share", "login_refusals"];
  expect(missing.map((name) => features[name])).toEqual(missing.map(() => Number.NaN));
  expect([features.half_open_share, features.sampling_rate, totals[Count.provedPackets]]).toEqual([0, 1, 0]);
  expect(windowsOf([oneWay(CLIENT, SERVER, 1, { flags: -1 })])[0].features.syn_opened_share).toBeNaN();
});

test("a long flow is spread over its time, and its later records open nothing", () => {
  const pieces = [oneWay(CLIENT, SERVER, 30, { end: 90, packets: 60_000, flags: 0x1a })];
  pieces.push(oneWay(CLIENT, SERVER, 90, { end: 150, packets: 60_000, flags: 0x18 }));
  const minutes = windowsOf(pieces);
  expect(minutes.map(({ at, totals }) => [at, Math.round(totals[Count.packets]), totals[Count.opened]])).toEqual([
    [0, 30_000, 1],
    [60, 60_000, 0],
    [120, 30_000, 0],
  ]);
  for (const { features } of minutes)
    expect(features).toMatchObject({ conversations: 1, packets_per_second: expect.closeTo(1000, 0) });
});

test("spreading keeps every packet, whatever the size and length of a record", () => {
  const shape = fc.tuple(fc.nat(60_000), fc.nat(200_000), fc.integer({ min: 1, max: 3000 }));
  const property = fc.property(shape, ([start, duration, packets]) => {
    const windows = windowsOf([oneWay(CLIENT, SERVER, start / 1000, { end: (start + duration) / 1000, packets })]);
    expect(sum(windows, Count.packets) / packets).toBeCloseTo(1, 4);
    expect(sum(windows, Count.opened)).toBe(1);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test("sampled packets are scaled, how they opened is unknown, and a few samples are no evidence", () => {
  const samples = (count) => range(count, (at) => oneWay(CLIENT, SERVER, at / 100, { sampling: 1000 }));
  expect(windowsOf(samples(3), { seconds: 0.5, leastEvidence: 1 })).toEqual([]);
  const [{ features }] = windowsOf(samples(40), { seconds: 0.5, leastEvidence: 1 });
  expect(features).toMatchObject({ packets_per_conversation: 40_000, sampling_rate: 1000, answered_share: Number.NaN });
});

test("the order of a file's records does not change its windows", () => {
  const records = () => range(600, (at) => probe(at, at / 3));
  const totals = (windows) => windows.map(({ at, totals }) => [at, totals]);
  expect(totals(windowsOf(new Random(1).shuffle(records())))).toEqual(totals(windowsOf(records())));
});

test("a file larger than the table loses nothing, even where its time steps back", () => {
  const records = [7200, 0].flatMap((start) => range(3000, (at) => probe(at, start + at / 10)));
  const { sink, finish } = watch({ capacity: 256 });
  for (const record of records) sink.addRecord(record);
  const windows = finish();
  expect([sum(windows, Count.packets), sink.counters.droppedRecords]).toEqual([6000, 0]);
  expect(windows.map(({ at }) => at)).toEqual([7200, 7260, 7320, 7380, 7440, 0, 60, 120, 180, 240]);
});

test("a lone record from long ago is dropped and counted, but still gets its flow row", () => {
  const records = () => [...range(300, (at) => probe(at, 7200 + at)), probe(999, 0), probe(998, 7500)];
  const { sink, finish } = watch({ capacity: 64 });
  const starts = [];
  const flows = recordFlows(({ fields }) => starts.push(fields[Flow.start]), { capacity: 64 });
  for (const target of [sink, flows]) for (const record of records()) target.addRecord(record);
  Array.from(flows.finishing());
  expect([sum(finish(), Count.packets), sink.counters.droppedRecords]).toEqual([301, 1]);
  expect(starts).toHaveLength(302);
  expect(starts).toContain(T0 * 1e6);
});

test("live records wait for the delay; later ones keep their spacing, and a wrong clock does not stall them", () => {
  const { sink, closed } = watch({ seconds: 5, delaySeconds: 20 });
  const runClock = (from, to) => range(to - from, (at) => sink.advanceClock((T0 + from + at) * 1e6));
  sink.addRecord(probe(0, 1));
  runClock(1, 21);
  expect(closed).toEqual([]);
  runClock(21, 100);
  expect(closed.map(({ at }) => at)).toEqual([0]);
  for (const at of [1, 2, 3]) sink.addRecord(probe(at, 10 * at));
  sink.addRecord(probe(4, 7200 + 100));
  runClock(100, 200);
  expect(closed.map(({ at }) => at)).toEqual([0, 80, 90, 100, 130]);
  expect(sink.counters).toMatchObject({ lateRecords: 3, droppedRecords: 0 });
});

test("the queue gives ticks in order", () => {
  const property = fc.property(fc.array(fc.integer({ min: 3e9, max: 3e9 + 50 }), { maxLength: 200 }), (ticks) => {
    const [queue, taken] = [new TickQueue(), []];
    for (const [slot, tick] of ticks.entries()) queue.add(tick, slot);
    while (Number.isFinite(queue.earliest)) taken.push(...queue.takeEarliest().map((slot) => ticks[slot]));
    expect(taken).toEqual(ticks.toSorted());
  });
  fc.assert(property, { seed: 1 });
});
