import { type FlowRecord, formatAddress, Protocol, type RecordSide, TcpFlag } from "weir-ids";

const RECORDS_IN_DATAGRAM = 30;
const UPTIME = 86_400_000;
const TEMPLATE_ID = 256;
const ZEEK_FIELDS =
  "ts uid id.orig_h id.orig_p id.resp_h id.resp_p proto service duration orig_bytes resp_bytes conn_state local_orig " +
  "local_resp missed_bytes history orig_pkts orig_ip_bytes resp_pkts resp_ip_bytes tunnel_parents";
export const ZEEK_HEADER = `#separator \\x09\n#path\tconn\n#fields\t${ZEEK_FIELDS.replaceAll(" ", "\t")}\n`;

function historyOf({ tcpFlags }: RecordSide, opening: string): string {
  const { syn, ack, psh, fin, rst } = TcpFlag;
  const letters = Object.entries({ [opening]: syn, A: ack, D: psh, F: fin, R: rst });
  return letters.map(([letter, flag]) => (tcpFlags & flag ? letter : "")).join("");
}

/** A two-way TCP or UDP record as a line of conn.log. */
export function zeekLine(record: FlowRecord): string {
  const { start, end, addresses, forward, backward } = record;
  const isTcp = record.protocol === Protocol.tcp;
  const history = isTcp ? historyOf(forward, "S") + historyOf(backward, "H").toLowerCase() : "Dd";
  const cells = [
    ...[(start / 1e6).toFixed(6), `C${start.toString(36)}weir000`, formatAddress(addresses, 0), record.sourcePort],
    ...[
      formatAddress(addresses, 4),
      record.destinationPort,
      isTcp ? "tcp" : "udp",
      "-",
      ((end - start) / 1e6).toFixed(6),
    ],
    ...[forward.payloadBytes, backward.payloadBytes, backward.packets > 0 ? "SF" : "S0", "-", "-", 0, history],
    ...[forward.packets, forward.bytes, backward.packets, backward.bytes, "-"],
  ];
  return `${cells.map((cell) => (Number.isNaN(cell) ? "-" : cell)).join("\t")}\n`;
}

/** The layout of a NetFlow v5 record, as pairs of a v9 field type and a length. 210 is padding. */
const LAYOUT = [
  8, 4, 12, 4, 15, 4, 10, 2, 14, 2, 2, 4, 1, 4, 22, 4, 21, 4, 7, 2, 11, 2, 210, 1, 6, 1, 4, 1, 5, 1, 210, 8,
];
const RECORD_BYTES = 48;

function netflowRecords(records: readonly FlowRecord[], exportedSeconds: number): Buffer {
  const out = Buffer.alloc(RECORD_BYTES * records.length);
  const uptimeAt = (time: number): number => UPTIME - (exportedSeconds * 1000 - Math.floor(time / 1000));
  for (const [index, record] of records.entries()) {
    const at = RECORD_BYTES * index;
    out.writeInt32BE(record.addresses[3], at);
    out.writeInt32BE(record.addresses[7], at + 4);
    out.writeUInt32BE(record.forward.packets, at + 16);
    out.writeUInt32BE(record.forward.bytes, at + 20);
    out.writeUInt32BE(uptimeAt(record.start), at + 24);
    out.writeUInt32BE(uptimeAt(record.end), at + 28);
    out.writeUInt16BE(record.sourcePort, at + 32);
    out.writeUInt16BE(record.destinationPort, at + 34);
    out[at + 37] = record.forward.tcpFlags;
    out[at + 38] = record.protocol;
  }
  return out;
}

function shorts(...values: number[]): Buffer {
  return Buffer.from(Uint16Array.from(values).buffer).swap16();
}

/** One-way IPv4 records as NetFlow datagrams. In version 9 the first carries the template. */
export function netflowDatagrams(records: readonly FlowRecord[], version: 5 | 9): Buffer[] {
  return Array.from({ length: Math.ceil(records.length / RECORDS_IN_DATAGRAM) }, (_, index) => {
    const batch = records.slice(index * RECORDS_IN_DATAGRAM, (index + 1) * RECORDS_IN_DATAGRAM);
    const exported = Math.ceil(Math.max(...batch.map(({ end }) => end)) / 1e6);
    const body = netflowRecords(batch, exported);
    const header = Buffer.alloc(version === 5 ? 24 : 20);
    header.writeUInt16BE(version, 0);
    header.writeUInt16BE(batch.length, 2);
    header.writeUInt32BE(UPTIME, 4);
    header.writeUInt32BE(exported, 8);
    if (version === 5) return Buffer.concat([header, body]);
    const template = index === 0 ? [shorts(0, 8 + 2 * LAYOUT.length, TEMPLATE_ID, LAYOUT.length / 2, ...LAYOUT)] : [];
    return Buffer.concat([header, ...template, shorts(TEMPLATE_ID, 4 + body.length), body]);
  });
}
