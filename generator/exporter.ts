import { FlowRecord, Fragment, type Packet, Protocol, type RecordSide, TcpFlag } from "weir-ids";
import { Scene } from "./scene.ts";

const SECOND = 1e6;
const UNKNOWN = -1;
const SMALLEST_ETHERNET_PAYLOAD = 46;

export const EXPORT_STYLES = ["one-way", "two-way", "zeek", "sampled"] as const;
export type ExportStyle = (typeof EXPORT_STYLES)[number];

/** The habits of one made-up router, probe or logger. Times are in microseconds. */
export interface Exporter {
  readonly oneWay: boolean;
  /** A record ends after this long, or after this much silence. */
  readonly active: number;
  readonly inactive: number;
  readonly resolution: number;
  /** Both directions' records get the times of the whole conversation. */
  readonly sharesTimes: boolean;
  readonly knowsFlags: boolean;
  readonly knowsPayload: boolean;
  readonly countsPadding: boolean;
  /** Bytes of TCP options on each segment, which generated packets lack. */
  readonly tcpOptions: number;
  /** It looks at one packet in `thinning` and states the rate `sampling`, as if the traffic were that much heavier. */
  readonly thinning: number;
  readonly sampling: number;
}

export function chooseExporter(style: ExportStyle, seed: number): Exporter {
  const choices = new Scene(seed);
  const seconds = (...options: number[]): number => choices.pick(options) * SECOND;
  const router: Exporter = {
    oneWay: true,
    active: seconds(30, 60, 60, 300, 1800),
    inactive: seconds(10, 15, 60, 300),
    resolution: choices.pick([1, 1000, 1000, 1000, SECOND]),
    sharesTimes: choices.chance(0.3),
    knowsFlags: choices.chance(0.92),
    knowsPayload: false,
    countsPadding: choices.chance(0.4),
    tcpOptions: choices.pick([0, 12]),
    thinning: 1,
    sampling: 1,
  };
  const probe = {
    ...router,
    oneWay: false,
    resolution: 1,
    active: seconds(5, 60, 3600, 3600),
    inactive: seconds(60, 600),
  };
  if (style === "one-way") return router;
  if (style === "two-way") return { ...probe, knowsFlags: choices.chance(0.8) };
  if (style === "zeek")
    return { ...probe, active: Infinity, knowsFlags: true, knowsPayload: true, countsPadding: false };
  const thinning = choices.pick([2, 4, 8, 16, 32]);
  const sampled = { ...router, thinning, sampling: thinning * choices.pick([1, 4, 16, 64]), sharesTimes: false };
  // An sFlow agent sends each sample by itself.
  return choices.chance(0.5)
    ? { ...sampled, active: -1, resolution: 1, knowsFlags: true, knowsPayload: true }
    : sampled;
}

/** Picks by the packet's time, so that traffic laid over it does not change which of its packets are picked. */
function isPicked({ time }: Packet, thinning: number): boolean {
  return (Math.imul(time ^ (time >>> 11), 0x9e3779b1) >>> 16) % thinning === 0;
}

function count(side: RecordSide, packet: Packet, { tcpOptions, countsPadding }: Exporter): void {
  const isBare = packet.transportHeaderLength === 20 && packet.protocol === Protocol.tcp;
  const options =
    !isBare || packet.tcpFlags & TcpFlag.rst ? 0 : packet.tcpFlags & TcpFlag.syn ? 1.67 * tcpOptions : tcpOptions;
  side.packets++;
  side.bytes += Math.max(packet.ipLength + Math.round(options), countsPadding ? SMALLEST_ETHERNET_PAYLOAD : 0);
  side.payloadBytes += packet.payloadLength;
  side.tcpFlags |= packet.tcpFlags;
}

/** Turns packets into the flow records that an exporter would write. */
export class FlowCache {
  private readonly open = new Map<string, FlowRecord>();
  private readonly all: FlowRecord[] = [];

  constructor(private readonly exporter: Exporter) {}

  addPacket(packet: Packet): void {
    const { exporter, open } = this;
    if (!isPicked(packet, exporter.thinning)) return;
    // A router sees no ports in a later fragment.
    const ports =
      exporter.oneWay && packet.fragment === Fragment.later ? [0, 0] : [packet.sourcePort, packet.destinationPort];
    const [source, destination] = ports.map((port, end) => {
      const at = 4 * end;
      return `${packet.addresses[at] ^ packet.addresses[at + 1] ^ packet.addresses[at + 2]} ${packet.addresses[at + 3]} ${port}`;
    });
    const key = `${source} ${destination} ${packet.protocol}`;
    const joinsDirections = !exporter.oneWay || exporter.sharesTimes;
    const opposite = joinsDirections ? this.goingOn(`${destination} ${source} ${packet.protocol}`, packet) : undefined;
    const record = this.goingOn(key, packet) ?? opposite ?? this.begin(packet, ports);
    if (record !== opposite) open.set(key, record);
    record.end = Math.max(record.end, packet.time);
    count(record === opposite ? record.backward : record.forward, packet, exporter);
  }

  /** Every record, in the order in which they ended. */
  records(): FlowRecord[] {
    const { oneWay, resolution, knowsFlags, knowsPayload } = this.exporter;
    const records = oneWay ? this.all.flatMap(splitDirections) : this.all;
    for (const record of records) {
      record.start -= record.start % resolution;
      record.end -= record.end % resolution;
      for (const side of [record.forward, record.backward].filter(({ packets }) => packets > 0)) {
        if (!knowsPayload) side.payloadBytes = Number.NaN;
        if (record.protocol === Protocol.tcp && (!knowsFlags || side.tcpFlags === 0)) side.tcpFlags = UNKNOWN;
      }
    }
    return records.sort((a, b) => a.end - b.end);
  }

  private goingOn(key: string, { time, tcpFlags }: Packet): FlowRecord | undefined {
    const record = this.open.get(key);
    if (!record) return undefined;
    const ended = (record.forward.tcpFlags | record.backward.tcpFlags) & (TcpFlag.fin | TcpFlag.rst);
    const expired = time - record.start > this.exporter.active || Math.abs(time - record.end) > this.exporter.inactive;
    if (!expired && !(ended && tcpFlags === TcpFlag.syn)) return record;
    this.open.delete(key);
    return undefined;
  }

  private begin({ time, addresses, protocol, icmpType }: Packet, ports: number[]): FlowRecord {
    const record = new FlowRecord();
    record.addresses.set(addresses);
    record.start = record.end = time;
    record.protocol = protocol;
    [record.sourcePort, record.destinationPort] = ports;
    record.icmpType = protocol === Protocol.icmp || protocol === Protocol.icmpv6 ? icmpType : UNKNOWN;
    record.oneWay = this.exporter.oneWay;
    record.sampling = this.exporter.sampling;
    record.forward.setSilent();
    record.backward.setSilent();
    this.all.push(record);
    return record;
  }
}

/** A two-way record as one or two one-way ones. */
export function splitDirections(record: FlowRecord): FlowRecord[] {
  if (record.backward.packets === 0) return [record];
  const reply = record.copy();
  reply.reverse();
  if (reply.icmpType !== UNKNOWN) reply.icmpType = reply.protocol === Protocol.icmp ? 0 : 129;
  for (const { backward } of [record, reply]) backward.setSilent();
  // Which comes first tells nothing.
  return record.start % 2 === 0 ? [record, reply] : [reply, record];
}
