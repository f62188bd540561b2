import { ADDRESS_WORDS } from "../../../core/address.ts";
import { mix32 } from "../../../core/random.ts";
import type { Packet } from "../packet.ts";

const SLOTS = 1 << 14;
const KEY_WORDS = 2 * ADDRESS_WORDS;
const ID = KEY_WORDS;
const PROTOCOL = ID + 1;
const PORTS = ID + 2;
const ICMP = ID + 3;
/** How much of a tunnelled packet that has been counted is still to come. */
const AWAITED = ID + 4;
const STRIDE = ID + 5;
/** Receivers give up on reassembly after a minute, and the id may then be used again. */
const LIFETIME_MICROSECONDS = 60e6;

/** Remembers the transport fields of recent first fragments. A newer datagram takes the slot of an older one. */
export class FragmentMemory {
  private readonly entries = new Int32Array(SLOTS * STRIDE);
  private readonly times = new Float64Array(SLOTS).fill(Number.NEGATIVE_INFINITY);
  /** For each pair of hosts, the slot of their latest fragmented tunnel packet. */
  private readonly tunnels = new Uint16Array(SLOTS);
  /** Of the fragment that was last remembered. */
  slot = 0;

  remember(packet: Packet, id: number): void {
    const slot = slotOf(packet.addresses, id);
    const at = slot * STRIDE;
    // A mirror may show the first fragment twice, and then the rest too.
    if (!this.holds(slot, packet, id)) this.entries[at + AWAITED] = 0;
    this.slot = slot;
    this.entries.set(packet.addresses, at);
    this.entries[at + ID] = id;
    this.entries[at + PROTOCOL] = packet.protocol;
    this.entries[at + PORTS] = (packet.sourcePort << 16) | packet.destinationPort;
    this.entries[at + ICMP] = (packet.icmpType << 8) | packet.icmpCode;
    this.times[slot] = packet.time;
  }

  /** Notes that `bytes` more of the datagram in `slot` belong to a packet that has been counted. */
  expect(slot: number, bytes: number): void {
    this.entries[slot * STRIDE + AWAITED] += bytes;
    this.tunnels[slotOf(this.entries, 0, slot * STRIDE)] = slot;
  }

  /** Gives a later fragment the fields of its first, if that is remembered. False if it has been counted already. */
  complete(packet: Packet, id: number): boolean {
    const { entries } = this;
    const slot = slotOf(packet.addresses, id);
    const at = slot * STRIDE;
    if (!this.holds(slot, packet, id)) {
      // Where a tunnel's fragments come last first, each stands in for the rest of the packet before.
      const latest = this.tunnels[slotOf(packet.addresses, 0)];
      return !(this.holds(latest, packet, entries[latest * STRIDE + ID]) && this.takeAwaited(latest, packet));
    }
    if (this.takeAwaited(slot, packet)) return false;
    packet.protocol = entries[at + PROTOCOL];
    packet.sourcePort = entries[at + PORTS] >>> 16;
    packet.destinationPort = entries[at + PORTS] & 0xffff;
    packet.icmpType = entries[at + ICMP] >> 8;
    packet.icmpCode = entries[at + ICMP] & 255;
    return true;
  }

  private takeAwaited(slot: number, { payloadLength }: Packet): boolean {
    const awaited = this.entries[slot * STRIDE + AWAITED];
    this.entries[slot * STRIDE + AWAITED] = Math.max(0, awaited - Math.max(8, payloadLength));
    return awaited > 0;
  }

  private holds(slot: number, packet: Packet, id: number): boolean {
    const { entries } = this;
    const at = slot * STRIDE;
    if (entries[at + ID] !== id || Math.abs(packet.time - this.times[slot]) > LIFETIME_MICROSECONDS) return false;
    for (let word = 0; word < KEY_WORDS; word++) if (entries[at + word] !== packet.addresses[word]) return false;
    return true;
  }
}

function slotOf(addresses: Int32Array, id: number, start = 0): number {
  let hash = id;
  for (let word = 0; word < KEY_WORDS; word++) hash = mix32(hash) ^ addresses[start + word];
  return mix32(hash) & (SLOTS - 1);
}
