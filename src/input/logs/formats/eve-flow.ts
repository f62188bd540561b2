import { readAddressText } from "../../../core/read-address.ts";
import { DESTINATION, SOURCE } from "../../packets/packet.ts";
import { type RecordSide, UNKNOWN } from "../../records/flow-record.ts";
import type { RecordOutlet } from "../../records/record-outlet.ts";
import type { Members } from "../members.ts";
import { membersOf, numberOf, textOf } from "../members.ts";
import { isProtocolName, parseTime, protocolNumber, withoutFraming } from "../values.ts";

function setSide(side: RecordSide, packets: unknown, bytes: unknown, hexFlags: unknown): void {
  // Suricata notes flags only for a session that it tracks, and writes 00 for any other.
  const flags = Number.parseInt(textOf(hexFlags), 16) & 255 || UNKNOWN;
  if (numberOf(packets) === 0) side.setSilent();
  else side.set(numberOf(packets), withoutFraming(numberOf(bytes), numberOf(packets)), flags);
}

export function readEveFlow(event: Members, outlet: RecordOutlet): boolean {
  const { record } = outlet;
  const protocol = protocolNumber(textOf(event.proto));
  if (protocol === undefined) return isProtocolName(textOf(event.proto)) ? outlet.passOver() : outlet.reject();
  if (!readAddressText(textOf(event.src_ip), record.addresses, SOURCE)) return outlet.reject();
  if (!readAddressText(textOf(event.dest_ip), record.addresses, DESTINATION)) return outlet.reject();
  const [flow, tcp] = [membersOf(event.flow), membersOf(event.tcp)];
  record.protocol = protocol;
  record.sourcePort = numberOf(event.src_port, 0);
  record.destinationPort = numberOf(event.dest_port, 0);
  record.icmpType = numberOf(event.icmp_type, UNKNOWN);
  record.start = parseTime(textOf(flow.start));
  record.end = Math.max(record.start, parseTime(textOf(flow.end)));
  setSide(record.forward, flow.pkts_toserver, flow.bytes_toserver, tcp.tcp_flags_ts);
  setSide(record.backward, flow.pkts_toclient, flow.bytes_toclient, tcp.tcp_flags_tc);
  if (flow.pkts_toserver === undefined && record.start > 0) return outlet.passOverUncounted();
  if (record.forward.packets === 0) record.reverse();
  return outlet.emit();
}
