import { symlinkSync } from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readPackets } from "../../src/input/read-packets.ts";
import { scratchFolder } from "../support/weir.ts";
import { CLIENT, CONNECTION, meterIn, SERVER } from "../traffic/meter/support.ts";
import { ethernet, ip, pcap, pcapng, udp } from "./frames.ts";

const { store, meter, meterFiles } = meterIn(scratchFolder());
const numbered = (times, size = 10) =>
  times.map((time, at) => [time, ethernet(ip(CLIENT, SERVER, 17, udp(at, 53, Buffer.alloc(size, at))))]);
const range = (count) => Array.from({ length: count }, (_, at) => at);

async function order(files, options) {
  const numbers = [];
  const note = ({ sourcePort, bytes, payloadOffset }) =>
    numbers.push(bytes[payloadOffset] === sourcePort % 256 && sourcePort);
  await readPackets(files.map(store), note, options);
  return numbers;
}

test("a file for each direction gives the flow that one file gives", async () => {
  const fromServer = (_, at) => [1, 4, 6].includes(at);
  const sides = [pcapng(CONNECTION.filter(fromServer)), pcap(CONNECTION.filter((_, at) => !fromServer(_, at)))];
  expect((await meterFiles(sides)).rows).toEqual(await meter(CONNECTION));
});

test("packets dealt to several files come back in order, across chunks and formats", async () => {
  const frames = numbered(
    range(1500).map((at) => at * 1e5),
    1400,
  );
  const writers = [pcap, pcapng, (part) => gzipSync(pcap(part))];
  const dealt = fc.array(fc.nat(2), { minLength: frames.length, maxLength: frames.length });
  const restored = async (hands) => {
    const files = writers.map((write, hand) => write(frames.filter((_, at) => hands[at] === hand)));
    expect(await order(files)).toEqual(range(frames.length));
  };
  await fc.assert(fc.asyncProperty(dealt, restored), { seed: 1, numRuns: 8 });
});

test.each([
  ["packets out of order at the cut", [1, 2, 3, 9, 5, 6]],
  ["a packet with a wrong time", [1, 9e12, 3, 4, 5, 6]],
])("a rotated capture keeps its order despite %s", async (_, times) => {
  const frames = numbered(times);
  expect(await order([pcap(frames.slice(4)), pcap(frames.slice(0, 4))])).toEqual(range(6));
});

test("a file that is reached by two names is read once", async () => {
  const path = store(pcap(CONNECTION));
  symlinkSync(path, `${path}.latest`);
  expect(await readPackets([path, `${path}.latest`], () => {})).toMatchObject({ files: 1, packets: 8 });
});

test("a cut-off file does not end the one beside it", async () => {
  const frames = numbered(range(10));
  const [even, odd] = [0, 1].map((side) => pcap(frames.filter((_, at) => at % 2 === side)));
  const notices = [];
  const numbers = await order([even.subarray(0, -100), odd], { onNotice: (notice) => notices.push(notice) });
  expect([numbers, notices]).toEqual([[0, 1, 2, 3, 4, 5, 7, 9], [expect.stringContaining("cut off")]]);
});

test("more overlapping files than can be open are all read, with a notice", async () => {
  const frames = numbered(range(420));
  const notices = [];
  const files = range(210).map((at) => pcap([frames[at], frames[at + 210]]));
  const numbers = await order(files, { onNotice: (notice) => notices.push(notice) });
  expect([numbers.toSorted((a, b) => a - b), notices]).toEqual([range(420), [expect.stringContaining("mergecap")]]);
});
