import { DESTINATION, SOURCE } from "../packets/packet.ts";
import { type RecordSide, UNKNOWN } from "../records/flow-record.ts";
import type { RecordOutlet } from "../records/record-outlet.ts";
import { addressFrom } from "./cells.ts";
import { parseTime, protocolNumber, withoutFraming } from "./values.ts";

type Members = Readonly<Record<string, unknown>>;

const membersOf = (value: unknown): Members => (typeof value === "object" && value ? (value as Members) : {});
const textOf = (value: unknown): string => (typeof value === "string" ? value : "");
const numberOf = (value: unknown, absent = Number.NaN): number => (typeof value === "number" ? value : absent);

function setSide(side: RecordSide, packets: unknown, bytes: unknown, hexFlags: unknown): void {
  // Suricata notes flags only for a session that it tracks, and writes 00 for any other.
  const flags = Number.parseInt(textOf(hexFlags), 16) & 255 || UNKNOWN;
  if (packets === 0) side.setSilent();
  else side.set(numberOf(packets), withoutFraming(numberOf(bytes), numberOf(packets)), flags);
}

/** Reads one EVE event. Only those of type `flow` count: `netflow` events tell the same traffic again. */
export function readEveEvent(event: Members, outlet: RecordOutlet): boolean {
  const { record } = outlet;
  const protocol = protocolNumber(textOf(event.proto));
  if (event.event_type !== "flow" || protocol === undefined) return outlet.passOver();
  if (!addressFrom(textOf(event.src_ip), record.addresses, SOURCE)) return outlet.reject();
  if (!addressFrom(textOf(event.dest_ip), record.addresses, DESTINATION)) return outlet.reject();
  const [flow, tcp] = [membersOf(event.flow), membersOf(event.tcp)];
  record.protocol = protocol;
  record.sourcePort = numberOf(event.src_port, 0);
  record.destinationPort = numberOf(event.dest_port, 0);
  record.icmpType = numberOf(event.icmp_type, UNKNOWN);
  record.start = parseTime(textOf(flow.start));
  record.end = Math.max(record.start, parseTime(textOf(flow.end)));
  setSide(record.forward, flow.pkts_toserver, flow.bytes_toserver, tcp.tcp_flags_ts);
  setSide(record.backward, flow.pkts_toclient, flow.bytes_toclient, tcp.tcp_flags_tc);
  if (record.forward.packets === 0) record.reverse();
  return outlet.emit();
}
