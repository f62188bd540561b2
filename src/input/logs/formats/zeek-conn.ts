import { isIpv4 } from "../../../core/address.ts";
import { SECOND } from "../../../core/time.ts";
import { remembering } from "../../messages/remembered.ts";
import { DESTINATION, Protocol, SOURCE, TcpFlag } from "../../packets/packet.ts";
import { type RecordSide, UNKNOWN } from "../../records/flow-record.ts";
import type { TableFormat } from "../log-format.ts";
import { flagsOf, protocolNumber, timeIn } from "../values.ts";

const { syn, ack, psh, fin, rst } = TcpFlag;
/** The letters of `history`, in capitals for the originator. */
const ORIGINATOR = { S: syn, H: syn | ack, A: ack, D: psh | ack, F: fin | ack, R: rst, I: fin | rst, Q: syn };
const RESPONDER = Object.fromEntries(
  Object.entries(ORIGINATOR).map(([letter, flags]) => [letter.toLowerCase(), flags]),
);

const readHistory = remembering((history) => ({
  sent: history === "" ? UNKNOWN : flagsOf(history, ORIGINATOR),
  returned: history === "" ? UNKNOWN : flagsOf(history, RESPONDER),
  // Zeek takes whoever uses a well-known port for the responder, even if it was never asked, as in a reflection.
  unasked: /^\^?[a-z][^SDC]*$/.test(history),
  // Zeek does not count a packet with a bad checksum, and offloading gives one to all that its own host sends.
  sentUncounted: history.includes("C"),
  returnedUncounted: history.includes("c"),
}));

/** Zeek takes TCP's payload from sequence numbers, which can be far out, and leaves it unset for a lone packet. */
function setSide(side: RecordSide, packets: number, bytes: number, flags: number, payloadBytes: number): void {
  if (packets === 0) side.setSilent();
  else side.set(packets, bytes, flags, payloadBytes > bytes ? Number.NaN : payloadBytes);
}

const REQUIRED = ["ts", "id.orig_h", "id.orig_p", "id.resp_h", "id.resp_p", "proto", "orig_pkts", "resp_pkts"] as const;
const OPTIONAL = ["duration", "orig_bytes", "resp_bytes", "orig_ip_bytes", "resp_ip_bytes", "history"] as const;
const COLUMNS = [...REQUIRED, ...OPTIONAL, "conn_state", "ip_proto"] as const;

export const ZEEK_CONN: TableFormat<(typeof COLUMNS)[number]> = {
  gives: ["flows"],
  advice: "use conn.log as Zeek writes it",
  columns: COLUMNS,
  telltale: ["id.orig_h", "conn_state"],
  alwaysSet: ["conn_state"],
  required: REQUIRED,
  reader: (at) => (cells, outlet) => {
    const { record } = outlet;
    outlet.begin("Zeek");
    const protocol = protocolNumber(cells.text(at.proto)) ?? cells.number(at.ip_proto);
    if (Number.isNaN(protocol))
      return cells.text(at.proto) === "unknown_transport" ? outlet.passOver() : outlet.reject();
    if (!cells.address(at["id.orig_h"], record.addresses, SOURCE)) return outlet.reject();
    if (!cells.address(at["id.resp_h"], record.addresses, DESTINATION)) return outlet.reject();
    record.protocol = protocol === Protocol.icmp && !isIpv4(record.addresses) ? Protocol.icmpv6 : protocol;
    record.sourcePort = record.icmpType = cells.number(at["id.orig_p"]);
    record.destinationPort = cells.number(at["id.resp_p"]);
    record.start = timeIn(cells, at.ts);
    record.end = record.start + Math.round((cells.number(at.duration) || 0) * SECOND);
    const { sent, returned, unasked, sentUncounted, returnedUncounted } = readHistory(cells.text(at.history));
    const { forward, backward } = record;
    setSide(forward, cells.number(at.orig_pkts), cells.number(at.orig_ip_bytes), sent, cells.number(at.orig_bytes));
    setSide(
      backward,
      cells.number(at.resp_pkts),
      cells.number(at.resp_ip_bytes),
      returned,
      cells.number(at.resp_bytes),
    );
    const packets = forward.packets + backward.packets;
    if (packets === 0 || (Number.isNaN(packets) && cells.text(at.orig_pkts) === "")) return outlet.passOverUncounted();
    if ((sentUncounted && forward.packets === 0) || (returnedUncounted && backward.packets === 0)) {
      (forward.packets === 0 ? forward : backward).set(1, Number.NaN, UNKNOWN);
      record.estimated = true;
    }
    if (unasked || forward.packets === 0) record.reverse();
    return outlet.emit();
  },
};
