import { ADDRESS_WORDS } from "../../core/address.ts";
import { mix32 } from "../../core/random.ts";
import { FrameSink } from "../packets/frame-sink.ts";
import { DESTINATION, Fragment, type Packet, Protocol, SOURCE } from "../packets/packet.ts";
import { UNKNOWN } from "../records/flow-record.ts";
import type { RecordOutlet } from "../records/record-outlet.ts";

const Sample = { flow: 1, expandedFlow: 3 } as const;
const Data = { header: 1, ipv4: 3, ipv6: 4 } as const;
/** By the type of the agent's address: unknown, IPv4, IPv6. */
const AGENT_BYTES = [0, 4, 16];
/** From sFlow's header protocols (Ethernet, PPP, IPv4, IPv6) to the link types of captures. */
const LINK_TYPES = new Map([
  [1, 1],
  [7, 9],
  [11, 228],
  [12, 229],
]);

/** Where the first sample is, or -1 if this is no sFlow v5 datagram. */
function samplesAt(view: DataView, at: number, end: number): number {
  if (at + 8 > end || view.getUint32(at) !== 5) return -1;
  const samples = at + 24 + AGENT_BYTES[view.getUint32(at + 4)];
  return samples <= end ? samples : -1;
}

/** Calls `visit` for each of the tagged, sized items at `start`, whose count is before them. False if they overrun. */
function forEachItem(
  view: DataView,
  start: number,
  end: number,
  visit: (tag: number, at: number, end: number) => void,
): boolean {
  let at = start;
  for (let left = view.getUint32(start - 4); left > 0; left--) {
    const next = at + 8 > end ? Number.POSITIVE_INFINITY : at + 8 + view.getUint32(at + 4);
    if (next > end) return false;
    visit(view.getUint32(at), at + 8, next);
    at = next;
  }
  return true;
}

export function isSflow(view: DataView, at: number, end: number): boolean {
  const samples = samplesAt(view, at, end);
  return samples >= 0 && samples < end && forEachItem(view, samples, end, () => {});
}

/** Makes a record of one packet from each flow sample. */
export class SflowDecoder {
  private readonly frames = new FrameSink((packet) => this.takePacket(packet));
  private filled = false;

  constructor(private readonly outlet: RecordOutlet) {}

  /** Samples carry no time, so they take `time`, that of the datagram's arrival. */
  read(bytes: Uint8Array, start: number, end: number, time: number): void {
    const { outlet } = this;
    const view = this.frames.lookAt(bytes);
    const samples = samplesAt(view, start, end);
    if (samples < 0) return void outlet.reject();
    outlet.begin("sFlow");
    outlet.record.oneWay = true;
    outlet.record.start = outlet.record.end = this.frames.packet.time = time;
    outlet.record.backward.setSilent();
    // The end of the agent's address.
    const agent = mix32(view.getInt32(samples - 20));
    const whole = forEachItem(view, samples, end, (tag, at, sampleEnd) => {
      if (tag === Sample.flow) this.readSample(view, agent, at + 8, at + 32, sampleEnd);
      else if (tag === Sample.expandedFlow) this.readSample(view, agent, at + 12, at + 44, sampleEnd);
      else outlet.passOver();
    });
    if (!whole) outlet.reject();
  }

  private readSample(view: DataView, agent: number, rateAt: number, dataAt: number, end: number): void {
    const { outlet } = this;
    if (dataAt > end) return void outlet.reject();
    outlet.record.sampling = view.getUint32(rateAt) || 1;
    // The port that took the sample.
    outlet.record.origin = agent ^ view.getInt32(rateAt - 4);
    this.filled = false;
    const whole = forEachItem(view, dataAt, end, (tag, at, dataEnd) => {
      if (tag === Data.header) this.readHeader(view, at, dataEnd);
      else if ((tag === Data.ipv4 || tag === Data.ipv6) && !this.filled) this.readSummary(view, at, dataEnd, tag);
    });
    if (this.filled) outlet.emit();
    else if (whole) outlet.passOver();
    else outlet.reject();
  }

  private readHeader(view: DataView, at: number, end: number): void {
    const linkType = at + 16 <= end ? LINK_TYPES.get(view.getUint32(at)) : undefined;
    if (linkType === undefined) return;
    const captured = Math.min(view.getUint32(at + 12), end - at - 16);
    this.frames.frame(linkType, at + 16, captured, view.getUint32(at + 4) - view.getUint32(at + 8));
  }

  private takePacket(packet: Packet): void {
    const { record } = this.outlet;
    const headless = packet.fragment === Fragment.later;
    record.addresses.set(packet.addresses);
    record.protocol = packet.protocol;
    record.sourcePort = packet.sourcePort;
    record.destinationPort = packet.destinationPort;
    record.icmpType = headless ? UNKNOWN : packet.icmpType;
    record.forward.set(1, packet.ipLength, headless ? UNKNOWN : packet.tcpFlags, packet.payloadLength);
    this.filled = true;
  }

  /** Some agents send the decoded fields in place of the header. */
  private readSummary(view: DataView, at: number, end: number, tag: number): void {
    const { record } = this.outlet;
    const ports = at + 8 + (tag === Data.ipv4 ? 8 : 32);
    if (ports + 12 > end) return;
    if (tag === Data.ipv4) {
      record.setIpv4(SOURCE, view.getInt32(at + 8));
      record.setIpv4(DESTINATION, view.getInt32(at + 12));
    } else
      for (let word = 0; word < 2 * ADDRESS_WORDS; word++) record.addresses[word] = view.getInt32(at + 8 + 4 * word);
    record.protocol = view.getInt32(at + 4);
    record.sourcePort = view.getInt32(ports);
    record.destinationPort = view.getInt32(ports + 4);
    record.icmpType = UNKNOWN;
    record.forward.set(1, view.getUint32(at), record.protocol === Protocol.tcp ? view.getUint8(ports + 11) : 0);
    this.filled = true;
  }
}
