import { mix32 } from "../../core/random.ts";
import type { Packet } from "../../input/packets/packet.ts";

const BUCKETS = 1 << 19;
const WAYS = 8;
const MOST_WAITING = 64;

/**
 * Counts repeated TCP segments by the fingerprints of the last few million. A full bucket forgets its oldest. Nearly
 * every bucket misses the processor's cache, so segments wait to be looked up together.
 */
export class SeenSegments {
  /** Filled, since a fresh page that is read before it is written faults twice. */
  private readonly fingerprints = new Int32Array(BUCKETS * WAYS).fill(0);
  private readonly waitingBuckets = new Int32Array(MOST_WAITING);
  private readonly waitingPrints = new Int32Array(MOST_WAITING);
  private readonly waitingCounters = new Int32Array(MOST_WAITING);
  /** What `fetchBuckets` read, kept so that the compiler does not drop the reading. */
  private readonly fetched = new Int32Array(1);
  private waiting = 0;

  constructor(private readonly counts: Float64Array) {}

  /** By the next `settle`, adds one to `counts[counter]` if this sender has sent a segment like this one. */
  add(sender: number, { tcpSequence, tcpAcknowledgement, tcpWindow, payloadLength }: Packet, counter: number): void {
    const at = this.waiting++;
    const sizes = (payloadLength << 16) ^ tcpWindow;
    const hash = mix32(mix32(mix32(mix32(sender) ^ tcpSequence) ^ tcpAcknowledgement) ^ sizes);
    this.waitingBuckets[at] = (hash & (BUCKETS - 1)) * WAYS;
    this.waitingPrints[at] = mix32(mix32(mix32(mix32(sizes) + tcpAcknowledgement) + tcpSequence) + sender) || 1;
    this.waitingCounters[at] = counter;
    if (this.waiting === MOST_WAITING) this.settle();
  }

  settle(): void {
    this.fetchBuckets();
    for (let at = 0; at < this.waiting; at++) {
      if (this.repeats(this.waitingBuckets[at], this.waitingPrints[at])) this.counts[this.waitingCounters[at]]++;
    }
    this.waiting = 0;
  }

  /** No read here depends on another, so the processor waits for all of them at once. */
  private fetchBuckets(): void {
    const { fingerprints, waitingBuckets, waiting } = this;
    let read = 0;
    for (let at = 0; at < waiting; at++) {
      const first = waitingBuckets[at];
      read |= fingerprints[first] | fingerprints[first + WAYS - 1];
    }
    this.fetched[0] = read;
  }

  private repeats(first: number, fingerprint: number): boolean {
    const { fingerprints } = this;
    for (let way = 0; way < WAYS; way++) if (fingerprints[first + way] === fingerprint) return true;
    for (let way = WAYS - 1; way > 0; way--) fingerprints[first + way] = fingerprints[first + way - 1];
    fingerprints[first] = fingerprint;
    return false;
  }
}
