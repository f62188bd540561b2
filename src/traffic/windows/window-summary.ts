import { ADDRESS_WORDS, hashAddress, isIpv4, Network } from "../../core/address.ts";
import { mix32 } from "../../core/random.ts";
import { SECOND } from "../../core/time.ts";
import {
  ACTIVITY_WORDS,
  type ActivityLog,
  COUNTS,
  Count,
  evidentPackets,
  INITIATOR,
  INITIATOR_PORT,
  PROTOCOL,
  RESPONDER,
  RESPONDER_PORT,
} from "./activity.ts";
import { CoveringRange, DistinctCount, TOP_PLACES, TopKeys } from "./sketches.ts";
import { hashSource, View, WINDOW_KEY_WORDS } from "./window-key.ts";
import { evidence, WINDOW_LENGTHS } from "./window-lengths.ts";

/** Sums that a window keeps after the activity counts. */
export const Total = {
  activities: COUNTS,
  replySquares: COUNTS + 1,
  /** In a pair's window: how many sensors have seen its source act as a mirror of a web site. */
  mirrors: COUNTS + 2,
  /** Starts one sum for each window length. */
  conversations: COUNTS + 3,
} as const;
export const TOTALS = Total.conversations + WINDOW_LENGTHS.length;

/** Sketches hash alike on every sensor, or they could not be merged. */
const SKETCH_SEED = 0x57e1;
const SUBNET_HOST_BITS = 8;
/** As many rows' counts as the processor's nearest cache holds. */
const BLOCK_ROWS = 128;

/** What one host, or one pair of hosts, did in one window, in fixed space. */
export class WindowSummary {
  view: number = View.target;
  /** An index into `WINDOW_LENGTHS`. */
  length = 0;
  start = Number.NaN;
  readonly key = new Int32Array(WINDOW_KEY_WORDS);
  firstTime = Number.POSITIVE_INFINITY;
  lastTime = Number.NEGATIVE_INFINITY;
  /** Indexed by `Count` and `Total`. */
  readonly totals = new Float64Array(TOTALS);
  /** Peers are a target's sources, a pair's source addresses (several only in an IPv6 /64), or a source's targets. */
  readonly peers = new DistinctCount();
  readonly sourcePorts = new DistinctCount();
  readonly targetPorts = new DistinctCount();
  /** By packets. A source's targets are listed by subnet. */
  readonly topPeers = new TopKeys();
  readonly topPeerAddresses = new Int32Array(TOP_PLACES * ADDRESS_WORDS);
  readonly topSourcePorts = new TopKeys();
  readonly topTargetPorts = new TopKeys();
  readonly sources = new CoveringRange();
  /** A prefix's targets; or a source's that gave no payload back, so that its ordinary traffic does not widen a sweep's range. */
  readonly probed = new CoveringRange();

  /** From history, and NaN without it: the target's packet rate over its usual one, and a pair's share of that usual. */
  loadOverUsual = Number.NaN;
  usualShare = Number.NaN;

  /** It sums up many sources. */
  get isAggregate(): boolean {
    return this.view === View.target || this.view === View.prefix;
  }

  get protocol(): number {
    return this.key[PROTOCOL];
  }

  get conversations(): number {
    return this.totals[Total.conversations + this.length];
  }

  get fromRecords(): boolean {
    return this.totals[Count.samples] > 0;
  }

  get seconds(): number {
    return WINDOW_LENGTHS[this.length].seconds;
  }

  get end(): number {
    return this.start + this.seconds * SECOND;
  }

  get evidence(): number {
    const { totals } = this;
    const length = WINDOW_LENGTHS[this.length];
    const packets = evidentPackets(totals[Count.packets], totals[Count.samples]);
    return evidence(length, this.view, this.conversations, totals[Count.requests], packets);
  }

  reset(view: number, length: number, start: number, key: Int32Array): void {
    this.view = view;
    this.length = length;
    this.start = start;
    this.key.set(key);
    this.firstTime = Number.POSITIVE_INFINITY;
    this.lastTime = Number.NEGATIVE_INFINITY;
    this.loadOverUsual = this.usualShare = Number.NaN;
    this.totals.fill(0);
    this.peers.clear();
    this.sourcePorts.clear();
    this.targetPorts.clear();
    this.topPeers.clear();
    this.topSourcePorts.clear();
    this.topTargetPorts.clear();
    this.sources.clear();
    this.probed.clear();
  }

  hasKey(key: Int32Array): boolean {
    for (let word = 0; word < WINDOW_KEY_WORDS; word++) if (this.key[word] !== key[word]) return false;
    return true;
  }

  add(log: ActivityLog, rows: Int32Array): void {
    for (let from = 0; from < rows.length; from += BLOCK_ROWS) {
      const to = Math.min(from + BLOCK_ROWS, rows.length);
      this.addCounts(log.counts, rows, from, to);
      for (let at = from; at < to; at++) this.addRow(log, rows[at]);
    }
  }

  /** Down the rows, two counts at a time, so that the sums stay in registers and the rows' cache misses overlap. */
  private addCounts(counts: Float32Array, rows: Int32Array, from: number, to: number): void {
    const { totals } = this;
    for (let count = 0; count < COUNTS; count += 2) {
      let first = totals[count];
      let second = totals[count + 1];
      for (let at = from; at < to; at++) {
        const place = rows[at] * COUNTS + count;
        first += counts[place];
        second += counts[place + 1];
      }
      totals[count] = first;
      totals[count + 1] = second;
    }
  }

  private addRow(log: ActivityLog, row: number): void {
    const { totals } = this;
    const { words, counts, times } = log;
    const at = row * ACTIVITY_WORDS;
    const first = row * COUNTS;
    const replyBytes = counts[first + Count.replyPayloadBytes];
    for (let bits = log.firstInWindow[row], total = Total.conversations; bits > 0; bits >>= 1)
      totals[total++] += bits & 1;
    totals[Total.activities]++;
    totals[Total.replySquares] += replyBytes * replyBytes;
    if (times[2 * row] < this.firstTime) this.firstTime = times[2 * row];
    if (times[2 * row + 1] > this.lastTime) this.lastTime = times[2 * row + 1];

    const packets = counts[first + Count.packets];
    this.sourcePorts.add(mix32(words[at + INITIATOR_PORT] + SKETCH_SEED));
    this.targetPorts.add(mix32(words[at + RESPONDER_PORT] + SKETCH_SEED));
    this.topSourcePorts.add(words[at + INITIATOR_PORT], packets);
    this.topTargetPorts.add(words[at + RESPONDER_PORT], packets);
    if (!this.isAggregate) this.sources.add(words, at + INITIATOR);
    if (this.view === View.prefix && counts[first + Count.opened] !== 0) this.probed.add(words, at + RESPONDER);
    if (this.view === View.source) this.addTarget(words, at + RESPONDER, packets, replyBytes);
    else this.addSource(words, at, packets);
  }

  /** Adds another summary of the same key: a second sensor's, or that of a shorter window within this one. */
  merge(other: WindowSummary): void {
    for (let total = 0; total < TOTALS; total++) this.totals[total] += other.totals[total];
    this.firstTime = Math.min(this.firstTime, other.firstTime);
    this.lastTime = Math.max(this.lastTime, other.lastTime);
    this.peers.merge(other.peers);
    this.sourcePorts.merge(other.sourcePorts);
    this.targetPorts.merge(other.targetPorts);
    this.topPeers.merge(other.topPeers, (place, from) =>
      this.placePeer(place, other.topPeerAddresses, from * ADDRESS_WORDS),
    );
    this.topSourcePorts.merge(other.topSourcePorts);
    this.topTargetPorts.merge(other.topTargetPorts);
    this.sources.merge(other.sources);
    this.probed.merge(other.probed);
  }

  topPeer(place = this.topPeers.heaviest()): Network {
    return new Network(this.topPeerAddresses.subarray(place * ADDRESS_WORDS), 128);
  }

  /** The source, or a target's busiest one. */
  source(): Network {
    if (this.isAggregate) return this.topPeer();
    return new Network(this.sources.words, this.sources.prefixBits === 128 ? 128 : 64);
  }

  /** The target, or the range that holds most of a source's targets. */
  target(): Network {
    if (this.view === View.prefix && this.probed.prefixBits >= 0) return this.probed.toNetwork();
    if (this.view !== View.source) return new Network(this.key.subarray(RESPONDER), 128);
    const place = this.topPeers.heaviest();
    const subnet = new Network(this.topPeer(place).words, 128 - SUBNET_HOST_BITS);
    const range = this.probed.prefixBits < 0 ? subnet : this.probed.toNetwork();
    const stray = range.prefixBits < (isIpv4(subnet.words) ? 104 : 32);
    const share = this.topPeers.weights[place] / this.totals[Count.packets];
    return stray && share >= 1 / TOP_PLACES ? subnet : range;
  }

  private addSource(words: Int32Array, at: number, packets: number): void {
    const hash = this.isAggregate ? hashSource(words, at, SKETCH_SEED) : hashAddress(words, at, SKETCH_SEED);
    this.peers.add(hash);
    this.placePeer(this.topPeers.add(hash, packets), words, at + INITIATOR);
  }

  private addTarget(words: Int32Array, at: number, packets: number, replyBytes: number): void {
    this.peers.add(hashAddress(words, at, SKETCH_SEED));
    const subnet =
      mix32(mix32(words[at] ^ mix32(words[at + 1])) ^ words[at + 2]) ^ (words[at + 3] >>> SUBNET_HOST_BITS);
    this.placePeer(this.topPeers.add(subnet, packets), words, at);
    if (!(replyBytes > 0) || this.totals[Count.echoRequests] > 0) this.probed.add(words, at);
  }

  private placePeer(place: number, words: Int32Array, at: number): void {
    for (let word = 0; word < ADDRESS_WORDS; word++)
      this.topPeerAddresses[place * ADDRESS_WORDS + word] = words[at + word];
  }
}
