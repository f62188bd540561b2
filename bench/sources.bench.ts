import { appendFileSync, writeFileSync } from "node:fs";
import { FlowRecord, Protocol, Random, TcpFlag } from "weir-ids";
import { datagramCapture } from "../generator/datagram-capture.ts";
import { splitDirections } from "../generator/exporter.ts";
import { netflowDatagrams, ZEEK_HEADER, zeekLine } from "../generator/record-writers.ts";
import { cached } from "./support/inputs.ts";
import { measure, PEER_PYTHON, weirCommand } from "./support/measure.ts";

const CONVERSATIONS = 1_500_000;
const BATCH = 30_000;
const CONVERSATIONS_A_SECOND = 5000;
const [CLIENTS, SERVERS] = [50_000, 2000];
const START = 1_767_225_600e6;
const PCAP_HEADER_BYTES = 24;
const { syn, ack, psh, fin } = TcpFlag;

/** A large site's traffic: name look-ups, web connections of which a few last long, and one part in ten a SYN flood. */
function conversation(index: number, random: Random): FlowRecord {
  const record = new FlowRecord();
  const pick = random.float();
  const [isFlood, isWeb] = [pick < 0.1, pick >= 0.4];
  const skewed = (most: number): number => Math.floor(most * random.float() ** 3);
  record.setIpv4(
    0,
    isFlood ? Math.floor(random.float() * 0x7fffffff) : 0x0a000000 + Math.floor(random.float() * CLIENTS),
  );
  record.setIpv4(4, 0x64400000 + (isFlood ? SERVERS : isWeb ? 4 + skewed(SERVERS - 4) : skewed(4)));
  record.protocol = isFlood || isWeb ? Protocol.tcp : Protocol.udp;
  record.sourcePort = 32_768 + Math.floor(random.float() * 28_000);
  record.destinationPort = isFlood || isWeb ? 443 : 53;
  record.end = START + Math.round((index * 1e6) / CONVERSATIONS_A_SECOND);
  record.start =
    record.end - (isFlood ? 0 : Math.round(isWeb ? 2e4 + 6e7 * random.float() ** 12 : 2e4 * random.float()));
  const packets = isWeb ? 6 + Math.floor(200 * random.float() ** 8) : 1;
  const flags = isFlood ? syn : isWeb ? syn | ack | psh | fin : 0;
  const [sent, returned] = [isFlood ? 0 : 30 + skewed(300), 60 + skewed(1300)];
  const header = record.protocol === Protocol.tcp ? 52 : 28;
  record.forward.set(packets, packets * (header + sent), flags, packets * sent);
  if (isFlood) record.backward.setSilent();
  else record.backward.set(packets, packets * (header + returned), flags, packets * returned);
  return record;
}

function writeBatches(path: string, encode: (records: FlowRecord[], isFirst: boolean) => string | Buffer): void {
  const random = new Random(1);
  writeFileSync(path, "");
  for (let first = 0; first < CONVERSATIONS; first += BATCH) {
    const records = Array.from({ length: BATCH }, (_, at) => conversation(first + at, random));
    appendFileSync(path, encode(records, first === 0));
  }
}

const netflow = (version: 5 | 9): Promise<string> =>
  cached(`netflow-${version}-${CONVERSATIONS}.pcap`, (path) =>
    writeBatches(path, (records, isFirst) =>
      datagramCapture(netflowDatagrams(records.flatMap(splitDirections), version)).subarray(
        isFirst ? 0 : PCAP_HEADER_BYTES,
      ),
    ),
  );
const zeek = await cached(`conn-${CONVERSATIONS}.log`, (path) =>
  writeBatches(path, (records, isFirst) => (isFirst ? ZEEK_HEADER : "") + records.map(zeekLine).join("")),
);

/** The peers only decode; Weir also pairs, orders, windows and scores. */
const PANDAS = "import sys, pandas; print(len(pandas.read_csv(sys.argv[1], sep='\\t', comment='#', header=None)))";
const TSHARK_DATAGRAMS = 3000;
const tshark = (path: string): number => {
  const command = ["tshark", "-r", path, "-c", `${TSHARK_DATAGRAMS}`, "-T", "fields", "-e", "cflow.srcaddr"];
  const { seconds, stdout } = measure(command, 1);
  return stdout.trim().split(/[,\n]/).length / seconds;
};
const pandas = (path: string): number => CONVERSATIONS / measure([PEER_PYTHON, "-c", PANDAS, path], 1).seconds;

const CASES = [
  { name: "NetFlow v5", path: await netflow(5), target: 1e6, peer: tshark },
  { name: "NetFlow v9", path: await netflow(9), target: 1e6, peer: tshark },
  { name: "Zeek TSV", path: zeek, target: 3e5, peer: pandas },
];
console.table(
  CASES.map(({ name, path, target, peer }) => {
    // The count comes from Weir's own summary, on standard error.
    const command = ["sh", "-c", 'taskset -c 0 "$@" 2>&1', "sh", ...weirCommand("detect", path)];
    const { seconds, megabytes, stdout } = measure(command);
    const records = Number(/([\d,]+) flow records and/.exec(stdout)?.[1].replaceAll(",", ""));
    const [ours, theirs] = [records / seconds, peer(path)];
    return {
      ...{ input: name, records, "weir detect, records/s": Math.round(ours), target, MB: Math.round(megabytes) },
      ...{ peer: peer.name, "peer, records/s": Math.round(theirs), ratio: Number((ours / theirs).toFixed(2)) },
    };
  }),
);
