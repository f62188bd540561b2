import { SECOND } from "../../core/time.ts";
import { Protocol } from "../packets/packet.ts";
import { FlowRecord, type RecordFormat, UNKNOWN } from "./flow-record.ts";

/** Far above any real flow, and low enough that sums of squares stay within single precision. */
const MOST_BYTES = 2 ** 50;
export const MOST_SAMPLING = 2 ** 24;
/** The year 2200. */
const LATEST_TIME = 7_258_118_400 * SECOND;

export interface RecordCounts {
  records: number;
  /** Both directions, with sampling rates applied. */
  packets: number;
  bytes: number;
  /** Sound records that tell of no IP traffic: other event types, ARP, interface counters, empty flows. */
  otherRecords: number;
  /** Lines, records or datagrams that could not be understood. */
  malformedRecords: number;
  /** Sets of records that came before their template. */
  setsWithoutTemplate: number;
  evictedTemplates: number;
  /** Datagrams from an exporter that is not permitted. */
  refusedDatagrams: number;
  /** Datagrams that came faster than they were read. Absent unless there were some. */
  kernelDrops?: number;
}

export interface RecordsSummary extends RecordCounts {
  formats: RecordFormat[];
}

const isAmount = (value: number): boolean => value >= 0 && value <= MOST_BYTES;
const isAmountOrAbsent = (value: number): boolean => !(value < 0 || value > MOST_BYTES);
const isBelow = (value: number, limit: number): boolean => value === (value & (limit - 1));

/** The one way out of every decoder: checks the record that it filled, counts it, and passes it on. */
export class RecordOutlet {
  readonly record = new FlowRecord();
  readonly counts: RecordCounts = {
    records: 0,
    packets: 0,
    bytes: 0,
    otherRecords: 0,
    malformedRecords: 0,
    setsWithoutTemplate: 0,
    evictedTemplates: 0,
    refusedDatagrams: 0,
  };
  private readonly formats = new Set<RecordFormat>();

  constructor(private readonly onRecord: (record: FlowRecord) => void) {}

  get summary(): RecordsSummary {
    return { ...this.counts, formats: [...this.formats] };
  }

  /** A notice, if all that has come so far is sound but of no use. */
  describeLackOfFlows(): string | undefined {
    const { records, otherRecords } = this.counts;
    if (records > 0 || otherRecords === 0) return undefined;
    return "Nothing here tells of an IP flow. Suricata needs the flow event type, and sFlow packet samples.";
  }

  /** Says what the next records are. */
  begin(format: RecordFormat): void {
    if (format !== this.record.format || this.formats.size === 0) this.formats.add(format);
    this.record.format = format;
    this.record.oneWay = this.record.estimated = false;
    this.record.sampling = 1;
  }

  /** False if the record holds an impossible value. */
  emit(): boolean {
    const { record, counts } = this;
    const { forward, backward, protocol } = record;
    if (!this.isSound()) return this.reject();
    if (forward.packets + backward.packets === 0) return this.passOver();
    if (protocol !== Protocol.tcp) forward.tcpFlags = backward.tcpFlags = 0;
    if (protocol === Protocol.icmp || protocol === Protocol.icmpv6) record.sourcePort = record.destinationPort = 0;
    else record.icmpType = UNKNOWN;
    counts.records++;
    counts.packets += (forward.packets + backward.packets) * record.sampling;
    counts.bytes += (forward.bytes + backward.bytes || 0) * record.sampling;
    this.onRecord(record);
    return true;
  }

  reject(): false {
    this.counts.malformedRecords++;
    return false;
  }

  passOver(): true {
    this.counts.otherRecords++;
    return true;
  }

  private isSound(): boolean {
    const { start, end, forward, backward, protocol, sourcePort, destinationPort, sampling } = this.record;
    return (
      start >= 0 &&
      end >= start &&
      end <= LATEST_TIME &&
      isBelow(protocol, 256) &&
      isBelow(sourcePort, 65_536) &&
      isBelow(destinationPort, 65_536) &&
      sampling >= 1 &&
      sampling <= MOST_SAMPLING &&
      isAmount(forward.packets * sampling) &&
      isAmount(backward.packets * sampling) &&
      isAmountOrAbsent(forward.bytes * sampling) &&
      isAmountOrAbsent(backward.bytes * sampling) &&
      isAmountOrAbsent(forward.payloadBytes) &&
      isAmountOrAbsent(backward.payloadBytes)
    );
  }
}
