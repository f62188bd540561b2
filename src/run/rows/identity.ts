import { ADDRESS_WORDS } from "../../core/address.ts";
import { addressesAt, Flow, type FlowRecords } from "../../traffic/meter/record.ts";

/** Who talked and when. One instance is refilled for each row. */
export class FlowIdentity {
  /** As in `Packet.addresses`, with the initiator as the source. */
  readonly addresses = new Int32Array(2 * ADDRESS_WORDS);
  sourcePort = 0;
  destinationPort = 0;
  protocol = 0;
  icmpType = 0;
  icmpCode = 0;
  /** Microseconds since 1970. */
  start = Number.NaN;
  end = Number.NaN;

  load({ fields, words }: FlowRecords, at: number): this {
    for (let word = 0; word < 2 * ADDRESS_WORDS; word++) this.addresses[word] = words[addressesAt(at) + word];
    this.sourcePort = fields[at + Flow.sourcePort] | 0;
    this.destinationPort = fields[at + Flow.destinationPort] | 0;
    this.protocol = fields[at + Flow.protocol] | 0;
    this.icmpType = fields[at + Flow.icmpType] | 0;
    this.icmpCode = fields[at + Flow.icmpCode] | 0;
    this.start = fields[at + Flow.start];
    this.end = fields[at + Flow.last];
    return this;
  }
}

/** Orders two addresses as unsigned numbers. */
export function compareAddresses(a: Int32Array, aAt: number, b: Int32Array, bAt: number): number {
  for (let word = 0; word < ADDRESS_WORDS; word++) {
    if (a[aAt + word] !== b[bAt + word]) return a[aAt + word] >>> 0 < b[bAt + word] >>> 0 ? -1 : 1;
  }
  return 0;
}
