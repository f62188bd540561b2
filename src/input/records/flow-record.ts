import { ADDRESS_WORDS, IPV4_MARK } from "../../core/address.ts";
import { DESTINATION, SOURCE } from "../packets/packet.ts";

/** Stands for TCP flags or an ICMP type that the source does not give. */
export const UNKNOWN = -1;

export type RecordFormat = "Zeek" | "Suricata" | "Argus" | "NetFlow v5" | "NetFlow v9" | "IPFIX" | "sFlow";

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

  copy(): FlowRecord {
    const [forward, backward] = [this.forward, this.backward].map((side) => Object.assign(new RecordSide(), side));
    return Object.assign(new FlowRecord(), this, { addresses: this.addresses.slice(), forward, backward });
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
