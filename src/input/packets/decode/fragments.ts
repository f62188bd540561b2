import { ADDRESS_WORDS } from "../../../core/address.ts";
import { mix32 } from "../../../core/random.ts";
import type { Packet } from "../packet.ts";

const SLOTS = 1 << 14;
const KEY_WORDS = 2 * ADDRESS_WORDS;
const ID = KEY_WORDS;
const PROTOCOL = ID + 1;
const PORTS = ID + 2;
const ICMP = ID + 3;
const STRIDE = ID + 4;
/** Receivers give up on reassembly after a minute, and the id may then be used again. */
const LIFETIME_MICROSECONDS = 60e6;

/** Remembers the transport fields of recent first fragments. A newer datagram takes the slot of an older one. */
export class FragmentMemory {
  private readonly entries = new Int32Array(SLOTS * STRIDE);
  private readonly times = new Float64Array(SLOTS).fill(Number.NEGATIVE_INFINITY);

  remember(packet: Packet, id: number): void {
    const slot = slotOf(packet, id);
    const at = slot * STRIDE;
    this.entries.set(packet.addresses, at);
    this.entries[at + ID] = id;
    this.entries[at + PROTOCOL] = packet.protocol;
    this.entries[at + PORTS] = (packet.sourcePort << 16) | packet.destinationPort;
    this.entries[at + ICMP] = (packet.icmpType << 8) | packet.icmpCode;
    this.times[slot] = packet.time;
  }

  /** Gives a later fragment the fields of its first, if that is remembered. */
  complete(packet: Packet, id: number): void {
    const { entries } = this;
    const slot = slotOf(packet, id);
    const at = slot * STRIDE;
    if (entries[at + ID] !== id || Math.abs(packet.time - this.times[slot]) > LIFETIME_MICROSECONDS) return;
    for (let word = 0; word < KEY_WORDS; word++) if (entries[at + word] !== packet.addresses[word]) return;
    packet.protocol = entries[at + PROTOCOL];
    packet.sourcePort = entries[at + PORTS] >>> 16;
    packet.destinationPort = entries[at + PORTS] & 0xffff;
    packet.icmpType = entries[at + ICMP] >> 8;
    packet.icmpCode = entries[at + ICMP] & 255;
  }
}

function slotOf({ addresses }: Packet, id: number): number {
  let hash = id;
  for (let word = 0; word < KEY_WORDS; word++) hash = mix32(hash) ^ addresses[word];
  return mix32(hash) & (SLOTS - 1);
}
