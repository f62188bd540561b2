import { ADDRESS_WORDS, IPV4_MARK, isIpv4 } from "../../core/address.ts";
import { mix32 } from "../../core/random.ts";
import { DESTINATION, Protocol, SOURCE } from "../packets/packet.ts";

/** Stands for TCP flags or an ICMP type that the source does not give. */
export const UNKNOWN = -1;

export type RecordFormat = "Zeek" | "Suricata" | "Argus" | "NetFlow v5" | "NetFlow v9" | "IPFIX" | "sFlow";

/** Most TCP segments carry the 12-byte timestamp option. */
const USUAL_TCP_HEADER_BYTES = 32;
const DATAGRAM_HEADER_BYTES = 8;

export function usualHeaderBytes({ addresses, protocol }: FlowRecord): number {
  return (isIpv4(addresses) ? 20 : 40) + (protocol === Protocol.tcp ? USUAL_TCP_HEADER_BYTES : DATAGRAM_HEADER_BYTES);
}

/** A record's `origin`, from the name of an exporter or a log. */
export function originOf(name: string): number {
  let hash = 0;
  for (let at = 0; at < name.length; at++) hash = mix32(hash ^ name.charCodeAt(at));
  return hash;
}

/** What one end of a flow sent. Under sampling, these are the packets that the exporter looked at. */
export class RecordSide {
  packets = Number.NaN;
  /** IP headers included. NaN where the source does not say, like `payloadBytes`. */
  bytes = Number.NaN;
  payloadBytes = Number.NaN;
  /** Every flag that any of its packets had. */
  tcpFlags = UNKNOWN;

  set(packets: number, bytes: number, tcpFlags: number, payloadBytes = Number.NaN): void {
    this.packets = packets;
    this.bytes = bytes;
    this.tcpFlags = tcpFlags;
    this.payloadBytes = payloadBytes;
  }

  setSilent(): void {
    this.set(0, 0, 0, 0);
  }
}

/** One line of a flow log, or one record of an export. A reader refills one instance, so copy out what you keep. */
export class FlowRecord {
  format: RecordFormat = "IPFIX";
  /** Whole microseconds since 1970, UTC. */
  start = Number.NaN;
  end = Number.NaN;
  /** As in `Packet.addresses`. */
  readonly addresses = new Int32Array(2 * ADDRESS_WORDS);
  protocol = 0;
  /** 0 where the protocol has none. */
  sourcePort = 0;
  destinationPort = 0;
  icmpType = UNKNOWN;
  forward = new RecordSide();
  backward = new RecordSide();
  /** The other direction, if it was seen, has a record of its own. */
  oneWay = false;
  /** It has both directions, and nothing says that its source began the conversation. */
  eitherWay = false;
  /** Differs between observers: exporters, their line cards and directions, and logs. */
  origin = 0;
  /** The source does not count each side's packets, so those counts are estimates. */
  estimated = false;
  /** One packet in this many was looked at. */
  sampling = 1;

  setIpv4(which: number, address: number): void {
    const { addresses } = this;
    addresses[which] = addresses[which + 1] = 0;
    addresses[which + 2] = IPV4_MARK;
    addresses[which + 3] = address;
  }

  copyFrom(other: FlowRecord): this {
    const { forward, backward } = other;
    this.format = other.format;
    this.start = other.start;
    this.end = other.end;
    for (let word = 0; word < 2 * ADDRESS_WORDS; word++) this.addresses[word] = other.addresses[word];
    this.protocol = other.protocol;
    this.sourcePort = other.sourcePort;
    this.destinationPort = other.destinationPort;
    this.icmpType = other.icmpType;
    this.forward.set(forward.packets, forward.bytes, forward.tcpFlags, forward.payloadBytes);
    this.backward.set(backward.packets, backward.bytes, backward.tcpFlags, backward.payloadBytes);
    this.oneWay = other.oneWay;
    this.eitherWay = other.eitherWay;
    this.origin = other.origin;
    this.estimated = other.estimated;
    this.sampling = other.sampling;
    return this;
  }

  copy(): FlowRecord {
    return new FlowRecord().copyFrom(this);
  }

  /** Makes the destination the source. */
  reverse(): void {
    const { addresses, forward, sourcePort } = this;
    for (let word = 0; word < ADDRESS_WORDS; word++) {
      const source = addresses[SOURCE + word];
      addresses[SOURCE + word] = addresses[DESTINATION + word];
      addresses[DESTINATION + word] = source;
    }
    this.sourcePort = this.destinationPort;
    this.destinationPort = sourcePort;
    this.forward = this.backward;
    this.backward = forward;
  }
}
