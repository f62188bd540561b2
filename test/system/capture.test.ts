import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { readPackets } from "../../src/input/read-packets.ts";
import { plainPacket } from "../input/frames.ts";
import { jsonLines, shared, weir } from "../support/weir.ts";

const folder = shared("data/captures/formats");
const FIELDS = `frame.time_epoch frame.protocols ip.src ip.dst ip.len ipv6.src ipv6.dst ipv6.plen
  tcp.srcport tcp.dstport tcp.flags tcp.len tcp.seq_raw udp.srcport udp.dstport icmp.type
  icmpv6.type communityid`.split(/\s+/);

/** For each frame, every occurrence of each field. */
function tshark(path) {
  const options = [
    "-n",
    "-o",
    "ip.defragment:FALSE",
    "-o",
    "ipv6.defragment:FALSE",
    "--enable-protocol",
    "communityid",
  ];
  const args = [...options, "-r", path, "-T", "fields", ...FIELDS.flatMap((field) => ["-e", field])];
  const lines = execFileSync("tshark", args, { encoding: "utf8", stdio: "pipe" }).trimEnd().split("\n");
  return lines.map((line) => Object.fromEntries(line.split("\t").map((cell, at) => [FIELDS[at], cell.split(",")])));
}

/** The innermost IP packet as tshark shows it, not counting one that an ICMP error quotes. */
function expectedPacket(frame) {
  const layers = frame["frame.protocols"][0].replace(/(:icmp(v6)?|:tcp):.*/, "$1").split(":");
  const network = layers.findLast((layer) => layer === "ip" || layer === "ipv6");
  if (!network || layers.includes("arp")) return [];
  const innermost = (field) => frame[field][layers.filter((layer) => layer === field.split(".")[0]).length - 1];
  const number = (field) => Number(innermost(field));
  const transport = layers.slice(layers.lastIndexOf(network)).find((layer) => /^(tcp|udp|icmp|icmpv6)$/.test(layer));
  const [seconds, fraction] = frame["frame.time_epoch"][0].split(".");
  const time = Number(seconds + fraction.slice(0, 6));
  return {
    ...(Number.isSafeInteger(time) && { time }),
    source: innermost(`${network}.src`),
    destination: innermost(`${network}.dst`),
    ipLength: network === "ip" ? number("ip.len") : 40 + number("ipv6.plen"),
    ...(/tcp|udp/.test(transport) && {
      sourcePort: number(`${transport}.srcport`),
      destinationPort: number(`${transport}.dstport`),
    }),
    ...(transport === "tcp" && {
      tcpFlags: number("tcp.flags") & 255,
      // tshark lets a PPPoE length overrule the IP length; Weir does not.
      ...(!layers.includes("pppoes") && { payloadLength: number("tcp.len") }),
      tcpSequence: number("tcp.seq_raw") | 0,
    }),
    ...(/icmp/.test(transport) && { icmpType: number(`${transport}.type`) }),
  };
}

test.each(readdirSync(folder))("%s decodes as tshark decodes it", async (name) => {
  const frames = tshark(`${folder}/${name}`);
  const packets = [];
  const summary = await readPackets([`${folder}/${name}`], (packet) => packets.push(plainPacket(packet)));
  expect(summary).toMatchObject({ frames: frames.length, incompleteFiles: 0 });
  expect(packets).toMatchObject(frames.flatMap(expectedPacket));
});

test.each(["zeek_pppoe.pcap", "zeek_attr.pcap", "pcapplusplus_VlanPackets.pcap", "pcapplusplus_raw_ip.pcap"])(
  "the Community IDs of %s are tshark's",
  (name) => {
    const ours = jsonLines(weir(["flows", `${folder}/${name}`, "--json"]).stdout).map((row) => row["Community ID"]);
    const theirs = tshark(`${folder}/${name}`).flatMap((frame) => frame.communityid ?? []);
    expect(new Set(ours)).toEqual(new Set(theirs.filter(Boolean)));
  },
);
