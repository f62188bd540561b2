import { SECOND } from "../../core/time.ts";
import type { Content } from "../content.ts";
import type { Message, MessageType } from "../messages/message.ts";
import { Protocol } from "../packets/packet.ts";
import { FlowRecord, type RecordFormat, UNKNOWN } from "./flow-record.ts";

/** Far above any real flow, and low enough that sums of squares stay within single precision. */
const MOST_BYTES = 2 ** 50;
export const MOST_SAMPLING = 2 ** 24;
/** The year 2200. */
const LATEST_TIME = 7_258_118_400 * SECOND;

const MESSAGE_COUNTERS = { dns: "lookups", tls: "hellos", http: "requests", login: "logins" } as const;

/** The messages that logs gave. Each is absent unless there were some. */
export type MessageCounts = Partial<Record<(typeof MESSAGE_COUNTERS)[MessageType], number>>;

export interface RecordCounts {
  records: number;
  /** Both directions, with sampling rates applied. */
  packets: number;
  bytes: number;
  /** Sound records that tell of no IP traffic: other event types, ARP, interface counters, empty flows. */
  otherRecords: number;
  /** Records that tell of traffic but count no packet. Absent unless there were some. */
  uncountedRecords?: number;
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

export interface RecordsSummary extends RecordCounts, MessageCounts {
  formats: RecordFormat[];
}

const isAmount = (value: number): boolean => value >= 0 && value <= MOST_BYTES;
const isAmountOrAbsent = (value: number): boolean => !(value < 0 || value > MOST_BYTES);
const isBelow = (value: number, limit: number): boolean => value === (value & (limit - 1));

/** The one way out of every decoder: checks the record or message that it made, counts it, and passes it on. */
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

  readonly messageCounts: MessageCounts = {};
  /** How many records and messages have been passed on, and when the last began. */
  entries = 0;
  lastTime = Number.NaN;
  /** From the earliest start to the latest end of those. */
  readonly span = { start: Number.POSITIVE_INFINITY, end: Number.NEGATIVE_INFINITY };

  constructor(
    private readonly onRecord: (record: FlowRecord) => void,
    private readonly onMessage: (message: Message) => void = () => {},
    private readonly wanted: readonly Content[] = ["flows"],
  ) {}

  get summary(): RecordsSummary {
    return { ...this.counts, ...this.messageCounts, formats: [...this.formats] };
  }

  /** A notice, if all that has come so far is sound but of no use. */
  describeLack(): string | undefined {
    if (this.entries > 0 || this.counts.otherRecords === 0) return undefined;
    if (this.formats.size === 0) return "No line here tells of the traffic that Weir reads.";
    return "Nothing here tells of an IP flow. Suricata needs the flow event type, and sFlow packet samples.";
  }

  wants(content: Content): boolean {
    return this.wanted.includes(content);
  }

  /** Says what the next records are. */
  begin(format: RecordFormat): void {
    if (format !== this.record.format || this.formats.size === 0) this.formats.add(format);
    this.record.format = format;
    this.record.oneWay = this.record.eitherWay = this.record.estimated = false;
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
    this.note(record.start, record.end);
    counts.records++;
    counts.packets += (forward.packets + backward.packets) * record.sampling;
    counts.bytes += (forward.bytes + backward.bytes || 0) * record.sampling;
    this.onRecord(record);
    return true;
  }

  /** False if the message's time is impossible. */
  send(message: Message): boolean {
    const { type, time } = message;
    if (!(time >= 0 && time <= LATEST_TIME)) return this.reject();
    if (!this.wants(type)) return this.passOver();
    const counter = MESSAGE_COUNTERS[type];
    this.messageCounts[counter] = (this.messageCounts[counter] ?? 0) + 1;
    this.note(time, time);
    this.onMessage(message);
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

  passOverUncounted(): true {
    this.counts.uncountedRecords = (this.counts.uncountedRecords ?? 0) + 1;
    return true;
  }

  private note(start: number, end: number): void {
    const { span } = this;
    this.entries++;
    this.lastTime = start;
    if (start < span.start) span.start = start;
    if (end > span.end) span.end = end;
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
