import { SECOND } from "../../../core/time.ts";
import { remembering } from "../../messages/remembered.ts";
import { DESTINATION, Protocol, SOURCE, TcpFlag } from "../../packets/packet.ts";
import { UNKNOWN } from "../../records/flow-record.ts";
import { ARGUS_ADVICE } from "../../sources/unread-formats.ts";
import type { TableFormat } from "../log-format.ts";
import { flagsOf, isProtocolName, protocolNumber, timeIn, withoutFraming } from "../values.ts";

const { syn, ack, psh, fin, rst, urg, ece, cwr } = TcpFlag;
const LETTERS = { S: syn, A: ack, P: psh, F: fin, R: rst, U: urg, E: ece, C: cwr };
const PLAIN_STATES = new Map(Object.entries({ REQ: "S_", ACC: "S_SA" }));

/** `ra -Z b` prints each side's flags, like `FSPA_FSPA`. Of the plain states, only two tell them. */
const readState = remembering((state) => {
  const sides = (PLAIN_STATES.get(state) ?? state).split("_");
  const flags = (side: number): number => (sides.length === 2 ? flagsOf(sides[side], LETTERS) : UNKNOWN);
  return { sentFlags: flags(0), returnedFlags: flags(1) };
});

const COLUMNS = [
  ...["StartTime", "Proto", "SrcAddr", "Sport", "DstAddr", "Dport", "Dur", "LastTime", "State"],
  ...["TotPkts", "SrcPkts", "DstPkts", "TotBytes", "SrcBytes", "DstBytes"],
] as const;
type Places = Readonly<Record<(typeof COLUMNS)[number], number>>;

const orElse = (value: number, fallback: number): number => (Number.isNaN(value) ? fallback : value);

/** One side's amount. `ra` prints any two of the source's, the destination's and their total, or only the total. */
const sideOf = (total: number, own: number, other: number): number => orElse(own, total - other);

/** Without `SrcPkts`, the bytes still tell a one-way flow; any other is taken to be even. */
function estimateSent(packets: number, sentBytes: number, returnedBytes: number): number {
  return returnedBytes === 0 ? packets : sentBytes === 0 ? 0 : Math.ceil(packets / 2);
}

export const ARGUS: TableFormat<keyof Places> = {
  gives: ["flows"],
  advice: ARGUS_ADVICE,
  columns: COLUMNS,
  telltale: ["SrcAddr", "DstAddr"],
  required: ["StartTime", "Proto", "SrcAddr", "Sport", "DstAddr", "Dport", "TotPkts"],
  reader: (at) => (cells, outlet) => {
    const { record } = outlet;
    outlet.begin("Argus");
    const protocol = protocolNumber(cells.text(at.Proto));
    if (protocol === undefined) return isProtocolName(cells.text(at.Proto)) ? outlet.passOver() : outlet.reject();
    if (!cells.address(at.SrcAddr, record.addresses, SOURCE)) return outlet.reject();
    if (!cells.address(at.DstAddr, record.addresses, DESTINATION)) return outlet.reject();
    record.protocol = protocol;
    const sourcePort = cells.number(at.Sport);
    record.sourcePort = sourcePort || 0;
    record.destinationPort = cells.number(at.Dport) || 0;
    // The source port of ICMP holds the code and then the type.
    record.icmpType = Number.isNaN(sourcePort) ? UNKNOWN : record.sourcePort & 255;
    record.start = timeIn(cells, at.StartTime);
    record.end = record.start + Math.round(cells.number(at.Dur) * SECOND);
    if (Number.isNaN(record.end)) record.end = orElse(timeIn(cells, at.LastTime), record.start);

    const bytes = cells.number(at.TotBytes);
    const sourceBytes = cells.number(at.SrcBytes);
    const destinationBytes = cells.number(at.DstBytes);
    const sentBytes = sideOf(bytes, sourceBytes, destinationBytes);
    const returnedBytes = sideOf(bytes, destinationBytes, sourceBytes);
    const packets = cells.number(at.TotPkts);
    const counted = sideOf(packets, cells.number(at.SrcPkts), cells.number(at.DstPkts));
    const sent = orElse(counted, estimateSent(packets, sentBytes, returnedBytes));
    const { sentFlags, returnedFlags } = readState(protocol === Protocol.tcp ? cells.text(at.State) : "");
    record.estimated = Number.isNaN(counted);
    record.forward.set(sent, withoutFraming(sentBytes, sent), sentFlags);
    record.backward.set(packets - sent, withoutFraming(returnedBytes, packets - sent), returnedFlags);
    // Argus names the client as the source even if only the server spoke, or if all it got was a SYN+ACK.
    if (sent === 0 || (returnedFlags === (syn | ack) && !(sentFlags & syn))) record.reverse();
    return outlet.emit();
  },
};
