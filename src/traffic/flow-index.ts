import { hashAddress } from "../core/address.ts";
import { mix32, SECRET_SEED } from "../core/random.ts";
import { DESTINATION, type Packet, SOURCE } from "../input/packets/packet.ts";

/** A key is the opening packet's two addresses (at `SOURCE` and `DESTINATION`), then these words. */
export const KEY_PORTS = 8;
export const KEY_PROTOCOL = 9;
const KEY_HASH = 10;
export const KEY_WORDS = 11;

/** Small enough to stay in the processor's cache, which the buckets do not. */
const RECENT_BITS = 12;
const FIRST_BUCKETS = 1 << 12;

export type FlowKey = Pick<Packet, "addresses" | "sourcePort" | "destinationPort" | "protocol">;

/** The same in both directions, and never 0. It needs no secret, since a collision costs only the full search. */
function quickTag(addresses: Int32Array, at: number, portSum: number): number {
  const hosts = (addresses[at + SOURCE + 3] + addresses[at + DESTINATION + 3]) | 0;
  return Math.imul(hosts ^ (portSum << 15), 0x9e3779b1) | 1;
}

/** The same in both directions. */
export function hashKey(key: FlowKey): number {
  const source = hashAddress(key.addresses, SOURCE, SECRET_SEED + key.sourcePort);
  const destination = hashAddress(key.addresses, DESTINATION, SECRET_SEED + key.destinationPort);
  return mix32((source + destination + key.protocol) | 0);
}

function recentPlace(tag: number): number {
  return 2 * (tag >>> (32 - RECENT_BITS));
}

/**
 * Finds the slot of a two-way 5-tuple. The caller chooses slots, below `capacity`, and keeps its own records under
 * the same numbers. The hash is secretly seeded against crafted collisions; no result depends on it.
 */
export class FlowIndex {
  /** `KEY_WORDS` for each slot. `KEY_PORTS` holds the source port in its high half. */
  readonly keys: Int32Array;
  /** Whether the packet last found travels against the one that opened its flow. */
  reversed = false;
  /** Means nothing, but keeps the compiler from dropping the reads that fill the cache. */
  fetched = 0;
  /** Open addressing over pairs of hash and slot + 1, at most half full. */
  private buckets = new Int32Array(2 * FIRST_BUCKETS);
  private mask = FIRST_BUCKETS - 1;
  private size = 0;
  /** Pairs of tag and slot for the flows found lately. Packets come in bursts, so most are found here. */
  private readonly recent = new Int32Array(2 << RECENT_BITS);
  private missedHash = 0;

  constructor(capacity: number) {
    this.keys = new Int32Array(capacity * KEY_WORDS);
  }

  /** The flow's slot, or -1. */
  find(key: FlowKey): number {
    const tag = quickTag(key.addresses, 0, key.sourcePort + key.destinationPort);
    const at = recentPlace(tag);
    if (this.recent[at] === tag && this.holds(this.recent[at + 1], key)) return this.recent[at + 1];
    const slot = this.search(key, hashKey(key));
    if (slot >= 0) {
      this.recent[at] = tag;
      this.recent[at + 1] = slot;
    }
    return slot;
  }

  /** Puts the key that `find` has just missed in a free slot. `remove` may be called in between. */
  insert(slot: number, key: FlowKey): void {
    const { keys, missedHash } = this;
    const at = slot * KEY_WORDS;
    for (let word = 0; word < KEY_PORTS; word++) keys[at + word] = key.addresses[word];
    keys[at + KEY_PORTS] = (key.sourcePort << 16) | key.destinationPort;
    keys[at + KEY_PROTOCOL] = key.protocol;
    keys[at + KEY_HASH] = missedHash;
    if (2 * this.size++ > this.mask) this.grow();
    this.file(missedHash, slot);
    this.reversed = false;
  }

  /** Frees an occupied slot. Its key can still be read until the slot is used again. */
  remove(slot: number): void {
    const { buckets, keys, mask } = this;
    const at = slot * KEY_WORDS;
    const ports = keys[at + KEY_PORTS];
    this.recent[recentPlace(quickTag(keys, at, (ports >>> 16) + (ports & 0xffff)))] = 0;
    let gap = keys[at + KEY_HASH] & mask;
    while (buckets[2 * gap + 1] !== slot + 1) gap = (gap + 1) & mask;
    // Later entries of the run move back, so that no probe meets a gap before its key.
    for (let next = (gap + 1) & mask; buckets[2 * next + 1] !== 0; next = (next + 1) & mask) {
      if (((next - buckets[2 * next]) & mask) < ((next - gap) & mask)) continue;
      buckets[2 * gap] = buckets[2 * next];
      buckets[2 * gap + 1] = buckets[2 * next + 1];
      gap = next;
    }
    buckets[2 * gap + 1] = 0;
    this.size--;
  }

  hashIn(slot: number): number {
    return this.keys[slot * KEY_WORDS + KEY_HASH];
  }

  /** Brings the buckets of these hashes into the cache. In a loop of their own, the misses overlap. */
  fetch(hashes: Int32Array, count: number): void {
    const { buckets, mask } = this;
    let seen = 0;
    // A run of full buckets may go on in the next line of the cache.
    for (let at = 0; at < count; at++)
      seen ^= buckets[2 * (hashes[at] & mask)] ^ buckets[2 * ((hashes[at] + 2) & mask)];
    this.fetched = seen;
  }

  private file(hash: number, slot: number): void {
    const { buckets, mask } = this;
    let bucket = hash & mask;
    while (buckets[2 * bucket + 1] !== 0) bucket = (bucket + 1) & mask;
    buckets[2 * bucket] = hash;
    buckets[2 * bucket + 1] = slot + 1;
  }

  /** The buckets follow the number of flows, since a small job would spend longer on touching a large table. */
  private grow(): void {
    const old = this.buckets;
    this.buckets = new Int32Array(2 * old.length);
    this.mask = old.length - 1;
    for (let at = 0; at < old.length; at += 2) if (old[at + 1] !== 0) this.file(old[at], old[at + 1] - 1);
  }

  /** As `find`, for keys that seldom come in bursts. */
  search(key: FlowKey, hash: number): number {
    const { buckets, mask } = this;
    for (let bucket = hash & mask; buckets[2 * bucket + 1] !== 0; bucket = (bucket + 1) & mask) {
      const slot = buckets[2 * bucket + 1] - 1;
      if (buckets[2 * bucket] === hash && this.holds(slot, key)) return slot;
    }
    this.missedHash = hash;
    return -1;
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
