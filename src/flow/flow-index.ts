import { DESTINATION, type Packet, SOURCE } from "../capture/packet.ts";
import { hashAddress } from "../core/address.ts";
import { mix32, SECRET_SEED } from "../core/random.ts";

/** A key is the opening packet's two addresses (at `SOURCE` and `DESTINATION`), then these words. */
export const KEY_PORTS = 8;
export const KEY_PROTOCOL = 9;
const KEY_HASH = 10;
export const KEY_WORDS = 11;

/** Small enough to stay in the processor's cache, which the buckets do not. */
const RECENT_FLOWS = 1 << 12;

export type FlowKey = Pick<Packet, "addresses" | "sourcePort" | "destinationPort" | "protocol">;

/**
 * Finds the slot of a two-way 5-tuple. The caller chooses slots, below `capacity`, and keeps its own records under
 * the same numbers. The hash is secretly seeded against crafted collisions; no result depends on it.
 */
export class FlowIndex {
  /** `KEY_WORDS` for each slot. `KEY_PORTS` holds the source port in its high half. */
  readonly keys: Int32Array;
  /** Whether the packet last found travels against the one that opened its flow. */
  reversed = false;
  /** Open addressing over pairs of hash and slot + 1, at most half full. */
  private readonly buckets: Int32Array;
  private readonly mask: number;
  /** Pairs like the buckets', for the flow last met under each hash. Packets come in bursts, so most are found here. */
  private readonly recent = new Int32Array(2 * RECENT_FLOWS);
  private missedHash = 0;

  constructor(capacity: number) {
    const bucketCount = 2 ** Math.ceil(Math.log2(2 * capacity));
    this.keys = new Int32Array(capacity * KEY_WORDS);
    this.buckets = new Int32Array(2 * bucketCount);
    this.mask = bucketCount - 1;
  }

  /** The flow's slot, or -1. */
  find(key: FlowKey): number {
    const { addresses, sourcePort, destinationPort } = key;
    const source = hashAddress(addresses, SOURCE, SECRET_SEED + sourcePort);
    const destination = hashAddress(addresses, DESTINATION, SECRET_SEED + destinationPort);
    const hash = mix32((source + destination + key.protocol) | 0);
    const at = 2 * (hash & (RECENT_FLOWS - 1));
    const slot = this.recent[at + 1] - 1;
    return slot >= 0 && this.recent[at] === hash && this.holds(slot, key) ? slot : this.search(key, hash);
  }

  /** Puts the key that `find` has just missed in a free slot. `remove` may be called in between. */
  insert(slot: number, key: FlowKey): void {
    const { buckets, keys, mask, missedHash } = this;
    const at = slot * KEY_WORDS;
    for (let word = 0; word < KEY_PORTS; word++) keys[at + word] = key.addresses[word];
    keys[at + KEY_PORTS] = (key.sourcePort << 16) | key.destinationPort;
    keys[at + KEY_PROTOCOL] = key.protocol;
    keys[at + KEY_HASH] = missedHash;
    let bucket = missedHash & mask;
    while (buckets[2 * bucket + 1] !== 0) bucket = (bucket + 1) & mask;
    buckets[2 * bucket] = missedHash;
    buckets[2 * bucket + 1] = slot + 1;
    this.remember(missedHash, slot);
    this.reversed = false;
  }

  /** Frees an occupied slot. */
  remove(slot: number): void {
    const { buckets, mask } = this;
    const hash = this.keys[slot * KEY_WORDS + KEY_HASH];
    this.remember(hash, -1);
    let gap = hash & mask;
    while (buckets[2 * gap + 1] !== slot + 1) gap = (gap + 1) & mask;
    // Later entries of the run move back, so that no probe meets a gap before its key.
    for (let next = (gap + 1) & mask; buckets[2 * next + 1] !== 0; next = (next + 1) & mask) {
      if (((next - buckets[2 * next]) & mask) < ((next - gap) & mask)) continue;
      buckets[2 * gap] = buckets[2 * next];
      buckets[2 * gap + 1] = buckets[2 * next + 1];
      gap = next;
    }
    buckets[2 * gap + 1] = 0;
  }

  private search(key: FlowKey, hash: number): number {
    const { buckets, mask } = this;
    for (let bucket = hash & mask; buckets[2 * bucket + 1] !== 0; bucket = (bucket + 1) & mask) {
      const slot = buckets[2 * bucket + 1] - 1;
      if (buckets[2 * bucket] !== hash || !this.holds(slot, key)) continue;
      this.remember(hash, slot);
      return slot;
    }
    this.missedHash = hash;
    return -1;
  }

  private remember(hash: number, slot: number): void {
    const at = 2 * (hash & (RECENT_FLOWS - 1));
    this.recent[at] = hash;
    this.recent[at + 1] = slot + 1;
  }

  /** Sets `reversed` too. */
  private holds(slot: number, { addresses, sourcePort, destinationPort, protocol }: FlowKey): boolean {
    const at = slot * KEY_WORDS;
    if (this.keys[at + KEY_PROTOCOL] !== protocol) return false;
    this.reversed = !this.matches(at, addresses, SOURCE, (sourcePort << 16) | destinationPort);
    return !this.reversed || this.matches(at, addresses, DESTINATION, (destinationPort << 16) | sourcePort);
  }

  private matches(at: number, addresses: Int32Array, from: number, ports: number): boolean {
    const keys = this.keys;
    const to = DESTINATION - from;
    return (
      keys[at + KEY_PORTS] === ports &&
      keys[at + 3] === addresses[from + 3] &&
      keys[at + 7] === addresses[to + 3] &&
      keys[at + 2] === addresses[from + 2] &&
      keys[at + 6] === addresses[to + 2] &&
      keys[at + 1] === addresses[from + 1] &&
      keys[at + 5] === addresses[to + 1] &&
      keys[at] === addresses[from] &&
      keys[at + 4] === addresses[to]
    );
  }
}
