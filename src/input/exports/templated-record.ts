import { ADDRESS_WORDS } from "../../core/address.ts";
import { SECOND } from "../../core/time.ts";
import { DESTINATION, SOURCE } from "../packets/packet.ts";
import type { FlowRecord } from "../records/flow-record.ts";
import { setUptimes } from "./netflow5.ts";
import { Field, isGiven } from "./template.ts";

const NTP_SECONDS_AT_1970 = 2_208_988_800;
const NTP_SECOND = 2 ** 32;
const Biflow = { initiator: 1, reverseInitiator: 2 } as const;

/** The exporter's clocks when it sent a datagram. */
export interface ExportClock {
  /** Microseconds since 1970. */
  time: number;
  /** Milliseconds; NaN while nothing tells when an IPFIX exporter started. */
  uptime: number;
}

/** `side` is 0 for the start and 1 for the end. NaN if the record gives no such time. */
function absoluteTime(values: Float64Array, side: number, exported: number): number {
  const milliseconds = values[Field.startMilliseconds + side];
  if (isGiven(milliseconds)) return milliseconds * 1000;
  const ntp = values[Field.startNtp + side] / NTP_SECOND - NTP_SECONDS_AT_1970;
  // NTP's seconds start again in 2036.
  if (isGiven(ntp)) return Math.round((ntp < 0 ? ntp + NTP_SECOND : ntp) * SECOND);
  const seconds = values[Field.startSeconds + side];
  return isGiven(seconds) ? seconds * SECOND : exported - values[Field.startAgo + side];
}

function setTimes(record: FlowRecord, values: Float64Array, { time, uptime }: ExportClock): void {
  const start = absoluteTime(values, 0, time);
  const end = absoluteTime(values, 1, time);
  const last = values[Field.lastUptime];
  if (!isGiven(start) && !isGiven(end) && isGiven(last)) {
    const first = values[Field.firstUptime];
    const booted = values[Field.bootMilliseconds];
    const now = isGiven(booted) ? time / 1000 - booted : isGiven(uptime) ? uptime : last;
    setUptimes(record, isGiven(first) ? first : last, last, now, time);
    return;
  }
  const duration = values[Field.durationMilliseconds] * 1000;
  record.end = isGiven(end) ? end : isGiven(start + duration) ? start + duration : isGiven(start) ? start : time;
  record.start = isGiven(start) ? Math.min(start, record.end) : record.end - (duration || 0);
}

function setIpv6(record: FlowRecord, which: number, view: DataView, at: number): void {
  for (let word = 0; word < ADDRESS_WORDS; word++) record.addresses[which + word] = view.getInt32(at + 4 * word);
}

/** A template may have both families' addresses, with zeros in the unused pair. */
function setAddresses(record: FlowRecord, values: Float64Array, view: DataView): boolean {
  const ipv4 = values[Field.sourceIpv4] + values[Field.destinationIpv4];
  if (!(ipv4 > 0) && isGiven(values[Field.sourceIpv6] + values[Field.destinationIpv6])) {
    setIpv6(record, SOURCE, view, values[Field.sourceIpv6]);
    setIpv6(record, DESTINATION, view, values[Field.destinationIpv6]);
    return true;
  }
  record.setIpv4(SOURCE, values[Field.sourceIpv4] | 0);
  record.setIpv4(DESTINATION, values[Field.destinationIpv4] | 0);
  return isGiven(ipv4);
}

function icmpTypeIn(values: Float64Array): number {
  if (isGiven(values[Field.icmpType])) return values[Field.icmpType] & 255;
  return ((values[Field.icmpTypeAndCode] || values[Field.destinationPort]) >> 8) & 255;
}

/** Fills the key and the times. False if the values tell of no IP flow. */
export function fillRecord(record: FlowRecord, values: Float64Array, view: DataView, clock: ExportClock): boolean {
  if (!isGiven(values[Field.protocol]) || !setAddresses(record, values, view)) return false;
  record.protocol = values[Field.protocol] | 0;
  record.sourcePort = values[Field.sourcePort] | 0;
  record.destinationPort = values[Field.destinationPort] | 0;
  record.icmpType = icmpTypeIn(values);
  setTimes(record, values, clock);
  return true;
}

/** Which end began a two-way record. RFC 5103 lets an exporter choose the source as it likes, and softflowd does. */
export function orientRecord(record: FlowRecord, values: Float64Array): void {
  const direction = values[Field.biflowDirection];
  const lag =
    values[Field.reverseStartMilliseconds] - values[Field.startMilliseconds] ||
    (values[Field.reverseFirstUptime] - values[Field.firstUptime]) | 0;
  const answered = record.backward.packets > 0;
  const byRole = isGiven(values[Field.initiatorPayload] + values[Field.responderPayload]);
  const isReversed =
    answered && !byRole && (direction === Biflow.reverseInitiator || (direction !== Biflow.initiator && lag < 0));
  record.eitherWay = answered && !byRole && !isReversed && direction !== Biflow.initiator && lag === 0;
  if (isReversed || record.forward.packets === 0) record.reverse();
}
