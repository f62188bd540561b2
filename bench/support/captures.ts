import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { toCapture } from "../../generator/capture-file.ts";
import { attackScenario, ordinaryScenario } from "../../generator/scenario.ts";
import { cached } from "./inputs.ts";

const FILE_HEADER_BYTES = 24;
const RECORD_HEADER_BYTES = 16;
const IP_AT = RECORD_HEADER_BYTES + 14;
const IPV6_HEADER_BYTES = 40;
const DOCUMENTATION_PREFIX = 0x2001_0db8;
/** No model was trained on scenarios from here on. */
const FIRST_SEED = 9_000_000;

export function asPcapng(path: string): Promise<string> {
  return cached(`${basename(path)}ng`, (copy) => execFileSync("editcap", ["-F", "pcapng", path, copy]));
}

/** A folder of short files, as rotation leaves. */
export function asRotated(path: string): Promise<string> {
  return cached(`${basename(path)}-rotated`, (folder) => {
    mkdirSync(folder);
    execFileSync("editcap", ["-F", "pcap", "-c", "10000", path, join(folder, "part.pcap")]);
  });
}

/** A record of an Ethernet pcap with an IPv6 header in place of its IPv4 one. Each host gets a /64 of its own. */
function ipv6Record(record: Buffer): Buffer {
  const payload = record.subarray(IP_AT + 4 * (record[IP_AT] & 15));
  const out = Buffer.concat([record.subarray(0, IP_AT), Buffer.alloc(IPV6_HEADER_BYTES), payload]);
  for (const lengthAt of [8, 12]) out.writeUInt32LE(out.length - RECORD_HEADER_BYTES, lengthAt);
  out.writeUInt32BE(0x86dd_6000, IP_AT - 2);
  out.writeUInt16BE(Math.min(0xffff, payload.length), IP_AT + 4);
  out[IP_AT + 6] = record[IP_AT + 9];
  for (const end of [0, 1]) {
    const [address, at] = [record.readInt32BE(IP_AT + 12 + 4 * end), IP_AT + 8 + 16 * end];
    for (const [word, value] of [DOCUMENTATION_PREFIX, address, 0, address].entries()) {
      out.writeInt32BE(value, at + 4 * word);
    }
  }
  return out;
}

export function asIpv6(path: string): Promise<string> {
  return cached(`ipv6-${basename(path)}`, (copy) => {
    const file = readFileSync(path);
    const parts: Buffer[] = [file.subarray(0, FILE_HEADER_BYTES)];
    for (let at = FILE_HEADER_BYTES, end = at; at < file.length; at = end) {
      end += RECORD_HEADER_BYTES + file.readUInt32LE(at + 8);
      parts.push(ipv6Record(file.subarray(at, end)));
    }
    writeFileSync(copy, Buffer.concat(parts));
  });
}

/** So many generated attacks at once, each on a host of its own, among as many hosts with ordinary traffic. */
export function manyAttacks(count: number): Promise<string> {
  return cached(`attacks-${count}.pcap`, (path) => {
    const seeds = Array.from({ length: count }, (_, at) => FIRST_SEED + at);
    const scenarios = seeds.flatMap((seed) => [attackScenario(seed), ordinaryScenario(seed + count)]);
    writeFileSync(path, toCapture(scenarios.flatMap(({ attack, ordinary }) => attack.concat(ordinary))));
  });
}
