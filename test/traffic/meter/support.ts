import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { writeFlows } from "../../../src/run/rows/write-flows.ts";
import { ethernet, ip, pcap, tcp, udp } from "../../input/frames.ts";
import { jsonLines } from "../../support/weir.ts";

export const [CLIENT, SERVER] = ["192.0.2.1", "198.51.100.2"];

export const client = (flags, options) => ethernet(ip(CLIENT, SERVER, 6, tcp(40_000, 80, flags, options)));
export const server = (flags, options) =>
  ethernet(ip(SERVER, CLIENT, 6, tcp(80, 40_000, flags, { window: 229, ...options })));
export const datagram = (from, to, fromPort = 5000, toPort = 53) => ethernet(ip(from, to, 17, udp(fromPort, toPort)));

/** Gives frames their times, `gap` microseconds apart. */
export const spaced = (frames, gap = 100) => frames.map((frame, at) => [at * gap, frame]);

/** A whole connection, which each profile cuts into rows in its own way. */
export const CONNECTION = spaced([
  client("S"),
  server("SA", { window: 29_200 }),
  client("A", { sequence: 1, acknowledgement: 1 }),
  client("PA", { sequence: 1, payload: 100 }),
  server("PA", { sequence: 1, payload: 200 }),
  client("FA", { sequence: 101 }),
  server("FA", { sequence: 201 }),
  client("A", { sequence: 102 }),
]);

export function meterIn(scratch) {
  const store = (content) => {
    const path = scratch(randomUUID());
    writeFileSync(path, content);
    return path;
  };
  const meterFiles = async (files, options = {}) => {
    const output = scratch(`${randomUUID()}.jsonl`);
    const summary = await writeFlows(files.map(store), { ...options, output });
    return { summary, rows: jsonLines(readFileSync(output, "utf8")) };
  };
  return { store, meterFiles, meter: async (frames, options) => (await meterFiles([pcap(frames)], options)).rows };
}
