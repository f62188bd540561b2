import { ok } from "node:assert";
import { Writable } from "node:stream";
import { crc32 } from "node:zlib";
import {
  CaptureParser,
  chooseTrafficInput,
  createDetector,
  describeCapture,
  FLOW_PROFILES,
  isCapture,
  loadBundledDetector,
  Random,
  readPackets,
  readRecords,
  suggestFilter,
  toEveRecord,
  writeFlows,
} from "weir-ids";
import { toCapture } from "../../../generator/capture-file.ts";
import { datagramCapture } from "../../../generator/datagram-capture.ts";
import { netflowDatagrams, ZEEK_HEADER, zeekLine } from "../../../generator/record-writers.ts";
import { formatCapture } from "../../../src/cli/views/capture.ts";
import { formatIncident } from "../../../src/cli/views/incidents.ts";
import { readLabelRules } from "../../../src/run/rows/read-label-rules.ts";
import { bytes as joined, pcap, pcapng } from "../../input/frames.ts";
import { exported } from "../../support/records.ts";
import { textbook, traffic } from "../../support/traffic.ts";
import { binary, inPlace, jsonLine, oneOf, sometimesGzipped, text } from "../mutations.ts";
import { checkScores, checkShown } from "../oracle.ts";
import {
  ASA,
  BIFLOW,
  BY_INTERFACE,
  MERAKI,
  NO_BOOT_TIME,
  OTHER_TIMES,
  SAMPLED,
  SFLOW,
  SFLOW_IPV6,
  V5,
  V9,
  V9_OPTIONS,
} from "../seeds/datagrams.ts";
import { OTHER_FRAMES, TUNNEL_FRAGMENTS, WRAPPINGS } from "../seeds/frames.ts";
import { ARGUS, LOGS, zeek } from "../seeds/logs.ts";
import { MAIL_LOG, MESSAGE_LOGS } from "../seeds/message-logs.ts";

const detectorModel = await loadBundledDetector();
const scan = traffic(textbook["port-scan"]("203.0.113.7", 60), "192.0.2.1", { seconds: 1 });
const logWords = text("#fields (empty) icmp ipv6-icmp arp udp S0 REJ RSTO ^ <- <?> CON ::ffff:".split(" "));
const timed = (frames) => frames.map((frame, at) => [at * 300_000, frame]);

export function checkIncident(incident) {
  const report = { incident, block: [], spared: [], enforced: false, filter: suggestFilter(incident) };
  toEveRecord(report);
  checkShown(formatIncident(report, 100));
}

export async function detectIn(path, model = detectorModel) {
  const onIncident = (incident) => {
    checkScores([incident.score]);
    checkIncident(incident);
  };
  const detector = await createDetector({ model, memory: 16, onIncident, onTraffic: () => {} });
  await chooseTrafficInput([path], {}).feed(detector, {});
  detector.finish();
}

/** A detector's tables cost far more to set up than a small input does to read, so only some inputs get this far. */
async function detectOrMeter(path, bytes, profiles = ["weir"]) {
  const random = new Random(crc32(bytes));
  const output = new Writable({ write: (_chunk, _encoding, done) => done() });
  const turn = random.below(16);
  if (turn === 0) await detectIn(path);
  if (turn === 1) await writeFlows([path], { output, profile: "host-windows" });
  if (turn > 9) await writeFlows([path], { output, profile: random.pick(profiles), maxFlows: 16, threads: 1 });
}

function checkPacket({ time, ipLength, ipHeaderLength, transportHeaderLength, payloadLength, ...packet }) {
  ok(Number.isSafeInteger(time), "a packet's time is not whole");
  ok(ipLength === ipHeaderLength + transportHeaderLength + payloadLength, "a packet's lengths do not add up");
  const room = Math.max(0, Math.min(payloadLength, packet.bytes.length - packet.payloadOffset));
  ok(packet.payloadCaptured >= 0 && packet.payloadCaptured <= room, "a payload leads outside its frame");
}

async function readCapture(path, bytes) {
  const [parser, step] = [new CaptureParser(checkPacket), 1 + (bytes.length % 200)];
  if (isCapture(bytes)) for (let at = 0; at < bytes.length; at += step) parser.push(bytes.subarray(at, at + step));
  if (crc32(bytes) % 16 === 0) checkShown(formatCapture(await describeCapture([path])));
  else await readPackets([path], checkPacket);
  await detectOrMeter(path, bytes, FLOW_PROFILES);
}

function checkRecord({ start, end, forward, backward }) {
  ok(Number.isFinite(end - start) && end >= start, "a record ends before it starts");
  ok(forward.packets + backward.packets > 0, "a record has no packets");
}

async function readFlowRecords(path, bytes) {
  await readRecords([path], checkRecord, { readAs: "exports" });
  await detectOrMeter(path, bytes);
}

async function readMessages(path, bytes) {
  if (crc32(bytes) % 4 === 0) return detectIn(path);
  const write = (chunk, _encoding, done) => done(void ok(!/[^\n -~]/.test(`${chunk}`), "a row holds a raw byte"));
  const profile = new Random(crc32(bytes) + 1).pick(Object.keys(MESSAGE_LOGS));
  await writeFlows([path], { output: new Writable({ write }), profile }).catch((error) => {
    // A log of one kind of message is rightly refused by the profiles of the others.
    if (!/holds no (DNS|TLS|HTTP|logins)/.test(error.message)) throw error;
  });
}

const messageSeeds = (pattern) =>
  Object.values(MESSAGE_LOGS).flatMap((logs) =>
    Object.entries(logs).flatMap(([name, log]) => (pattern.test(name) ? [log.repeat(12)] : [])),
  );

const messageLogs = (seeds, samples) => ({
  seeds: () => messageSeeds(seeds),
  samples,
  mutate: sometimesGzipped(
    oneOf(
      text(['"', "\\", "\\x", " from ", " port ", "[preauth]", "message repeated 999999999 times: [", "password="]),
      inLines,
    ),
  ),
  read: readMessages,
});

/** Changes about a third of `parts`, each of which a reader takes or drops alone. */
const changeSome = (parts, random, mutation) =>
  parts.map((part) => (random.below(Math.min(3, parts.length)) ? part : mutation(part, random, parts)));

/** Changes the frames of a little-endian pcap file and keeps the file sound, so that each is decoded. */
function inFrames(file, random) {
  const frames = [];
  for (let at = 24; at + 16 <= file.length; at += 16 + frames.at(-1).length) {
    frames.push(file.subarray(at + 16, at + 16 + file.readUInt32LE(at + 8)));
  }
  const snapLength = random.below(4) ? undefined : random.below(120);
  return pcap(timed(changeSome(frames, random, binary)), { linkType: file.readUInt32LE(20), snapLength });
}

function inDatagrams(file, random) {
  const datagrams = [];
  new CaptureParser(({ bytes, payloadOffset, payloadCaptured }) => {
    datagrams.push(Buffer.from(bytes.subarray(payloadOffset, payloadOffset + payloadCaptured)));
  }).push(file);
  return datagramCapture(changeSome(datagrams, random, oneOf(binary, inPlace)));
}

/** Up to half of a log's lines may be bad, so one case can try many. */
function inLines(log, random) {
  const lines = log
    .toString("latin1")
    .split(/(?<=\n)/)
    .map((line) => Buffer.from(line, "latin1"));
  return Buffer.concat([lines[0], ...changeSome(lines.slice(1), random, oneOf(logWords, jsonLine))]);
}

function captureSeeds() {
  const frames = timed(OTHER_FRAMES.slice(0, 5));
  // An interface whose clock is offset by a second, and a packet with no time.
  const offsetInterface = "010000002400000001000000000000000e00080001000000000000000000000024000000";
  const simplePacket = joined("0300000068000000", "56000000", OTHER_FRAMES[0], "0000", "68000000");
  return [
    ...[toCapture(scan), pcap(frames), joined(pcap(frames, { bigEndian: true, nanoseconds: true }), pcap(frames))],
    joined(pcapng(frames, { resolution: 9 }), offsetInterface, simplePacket),
    joined(pcapng(frames, { bigEndian: true }), pcapng(frames, { resolution: 0x80 | 20 })),
  ];
}

function packetSeeds() {
  const wrapped = WRAPPINGS.map(([, linkType, frame]) => pcap(timed(Array(20).fill(frame)), { linkType }));
  const fragments = pcap(timed(Array(10).fill(TUNNEL_FRAGMENTS).flat()));
  return [
    ...wrapped,
    fragments,
    pcap(timed([...OTHER_FRAMES, ...OTHER_FRAMES])),
    toCapture(scan, { wholePayloads: true }),
  ];
}

function exportSeeds() {
  const kinds = [
    V5,
    V9,
    V9_OPTIONS,
    BIFLOW,
    SAMPLED,
    OTHER_TIMES,
    SFLOW,
    SFLOW_IPV6,
    ASA,
    MERAKI,
    BY_INTERFACE,
    NO_BOOT_TIME,
  ];
  const repeats = kinds.map((datagram) => Array(8).fill(datagram));
  const scans = [5, 9].map((version) => netflowDatagrams(exported(scan, "one-way"), version));
  return [...repeats, ...scans].map((datagrams) => datagramCapture(datagrams));
}

const logSeeds = () => [
  ...Object.values(LOGS).map((log) => `${log}\n`.repeat(12)),
  ZEEK_HEADER + exported(scan, "zeek").map(zeekLine).join(""),
  zeek("1767225600 192.0.2.1 8 192.0.2.2 0 icmp - OTH - 1 64 0 0", "1767225600 ::1 4 ::2 53 udp - SHR ^d 0 0 1 1400"),
  `${ARGUS}\n0,0,icmp,192.0.2.1,0x0103,->,192.0.2.2,0x69c3,URH,1,70,70,1\n0,1,udp,::1,9,<->,::2,53,CON,2,200,70,1\n`,
];

const RULES = `label,src_ip,dst_ip,src_port,dst_port,protocol,start,end,direction,note
X,192.0.2.0/24 ::1-::9,*,any,80-90 443,tcp,2023-11-14 19:13:25.5-03:00,1800000000,forward,"by day, mostly"
Y,,2001:db8::/64,53,,17,,2023/11/14 22:14,,
`;

export const TRAFFIC_TARGETS = {
  captures: {
    seeds: captureSeeds,
    samples: /\.pcap(ng)?(\.gz)?$/,
    mutate: sometimesGzipped(oneOf(binary, inPlace)),
    read: readCapture,
  },
  packets: { seeds: packetSeeds, samples: /\.pcap(\.gz)?$/, mutate: inFrames, read: readCapture },
  "flow-exports": {
    seeds: exportSeeds,
    samples: /(flow|ipfix|nfv|akvorado).*\.pcap$/,
    mutate: inDatagrams,
    read: readFlowRecords,
  },
  "flow-logs": {
    seeds: logSeeds,
    samples: /(conn|eve)\.(log|json)|\.binetflow/,
    mutate: sometimesGzipped(oneOf(logWords, inLines)),
    read: readFlowRecords,
  },
  "zeek-messages": messageLogs(/Zeek/, /(dns|ssl|http|ssh)\.log/),
  "eve-messages": messageLogs(/EVE/, /eve\.json/),
  "access-logs": messageLogs(/combined|Apache|nginx/, /access\.log/),
  "sshd-logs": messageLogs(/syslog|journal|RFC/),
  "mail-logs": { ...messageLogs(/syslog/), seeds: () => [MAIL_LOG.repeat(12)] },
  "label-rules": {
    seeds: () => [RULES, RULES.replaceAll(",", ";")],
    mutate: text(["any", "udp", "either", "::/0", "/33", "Z", "+99:99"]),
    read: (path) => readLabelRules(path),
  },
};
