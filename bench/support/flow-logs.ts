import { appendFileSync, writeFileSync } from "node:fs";
import { type FlowRecord, formatAddress, Protocol, type RecordSide, TcpFlag } from "weir-ids";
import { datagramCapture } from "../../generator/datagram-capture.ts";
import { splitDirections } from "../../generator/exporter.ts";
import { netflowDatagrams, ZEEK_HEADER, zeekLine } from "../../generator/record-writers.ts";
import { cached } from "./inputs.ts";
import { siteRecords } from "./site-records.ts";

const SEED = 2;
const PCAP_HEADER_BYTES = 24;
const ETHERNET_HEADER_BYTES = 14;
const ZEEK_COLUMNS = ZEEK_HEADER.trim().split("#fields\t")[1].split("\t");
const ARGUS_HEADER = "StartTime,Dur,Proto,SrcAddr,Sport,DstAddr,Dport,State,TotPkts,SrcPkts,TotBytes,SrcBytes\n";
const ARGUS_LETTERS = { F: TcpFlag.fin, S: TcpFlag.syn, P: TcpFlag.psh, A: TcpFlag.ack };

type Encode = (records: FlowRecord[], isFirst: boolean) => string | Buffer;

const lines =
  (line: (record: FlowRecord) => string, header = ""): Encode =>
  (records, isFirst) =>
    (isFirst ? header : "") + records.map(line).join("");

const netflow =
  (version: 5 | 9): Encode =>
  (records, isFirst) => {
    const capture = datagramCapture(netflowDatagrams(records.flatMap(splitDirections), version));
    return isFirst ? capture : capture.subarray(PCAP_HEADER_BYTES);
  };

const frameBytes = ({ packets, bytes }: RecordSide): number => bytes + ETHERNET_HEADER_BYTES * packets;
const protocolName = ({ protocol }: FlowRecord): string => (protocol === Protocol.tcp ? "tcp" : "udp");

function zeekIpv6Line(record: FlowRecord): string {
  for (const at of [0, 4]) record.addresses.set([0x2001_0db8, record.addresses[at + 3], 0], at);
  return zeekLine(record);
}

function zeekJsonLine(record: FlowRecord): string {
  const cells = zeekLine(record).trimEnd().split("\t");
  const members = cells.map((cell, at) => [ZEEK_COLUMNS[at], Number.isNaN(Number(cell)) ? cell : Number(cell)]);
  return `${JSON.stringify(Object.fromEntries(members.filter(([, value]) => value !== "-")))}\n`;
}

function eveLine(record: FlowRecord): string {
  const { addresses, forward, backward } = record;
  const [start, end] = [record.start, record.end].map((time) =>
    new Date(time / 1000).toISOString().replace("Z", "000+0000"),
  );
  const event = {
    timestamp: end,
    event_type: "flow",
    src_ip: formatAddress(addresses, 0),
    src_port: record.sourcePort,
    dest_ip: formatAddress(addresses, 4),
    dest_port: record.destinationPort,
    proto: protocolName(record).toUpperCase(),
    flow: {
      pkts_toserver: forward.packets,
      pkts_toclient: backward.packets,
      bytes_toserver: frameBytes(forward),
      bytes_toclient: frameBytes(backward),
      start,
      end,
    },
    tcp: { tcp_flags_ts: forward.tcpFlags.toString(16), tcp_flags_tc: backward.tcpFlags.toString(16) },
  };
  return `${JSON.stringify(event)}\n`;
}

function argusLine(record: FlowRecord): string {
  const { start, end, addresses, forward, backward } = record;
  const letters = ({ tcpFlags }: RecordSide): string =>
    Object.entries(ARGUS_LETTERS)
      .map(([letter, flag]) => (tcpFlags & flag ? letter : ""))
      .join("");
  const times = [start, end - start].map((time) => (time / 1e6).toFixed(6));
  const ends = [formatAddress(addresses, 0), record.sourcePort, formatAddress(addresses, 4), record.destinationPort];
  const packets = [forward.packets + backward.packets, forward.packets];
  const bytes = [frameBytes(forward) + frameBytes(backward), frameBytes(forward)];
  return `${[times, protocolName(record), ends, `${letters(forward)}_${letters(backward)}`, packets, bytes]}\n`;
}

const FORMS = {
  "netflow-5.pcap": netflow(5),
  "netflow-9.pcap": netflow(9),
  "conn.log": lines(zeekLine, ZEEK_HEADER),
  "conn-ipv6.log": lines(zeekIpv6Line, ZEEK_HEADER),
  "conn.json": lines(zeekJsonLine),
  "eve.json": lines(eveLine),
  "argus.csv": lines(argusLine, ARGUS_HEADER),
};

/** The same conversations in any of the forms that sites keep them in. */
export function flowLog(form: keyof typeof FORMS, conversations: number): Promise<string> {
  return cached(`site-${conversations}-${SEED}-${form}`, (path) => {
    writeFileSync(path, "");
    let batches = 0;
    for (const records of siteRecords(conversations, SEED)) appendFileSync(path, FORMS[form](records, batches++ === 0));
  });
}
