import { SECOND } from "../../../core/time.ts";
import { copyPacket, DESTINATION, type Packet, Protocol, SOURCE } from "../packet.ts";
import { CopyCounts, pathOf, routeOf } from "./copy-counts.ts";

/** The longest that a copy waits in a switch's queue. */
const COPY_DELAY = SECOND / 200;
/** A packet is watched for this long, to be sure that its sender does not repeat it. */
const WATCH = 10 * COPY_DELAY;
const MOST_COPIES = 8;
const SLOT_BITS = 14;
const MOST_WATCHED = 64;
/** The start of the input waits until this much is known of the link. */
const HEAD = { samples: 16, packets: 4096, time: SECOND };
/** On a long input with hardly any copies, paths that have none are looked at for only a part of each second. */
const REST = { afterPackets: 50_000, period: SECOND, awake: 2 * WATCH };
const TELLING_BYTES = 16;
const GOLDEN = 0x9e3779b1 | 0;

enum Seen {
  fingerprint,
  /** The low 32 bits of the time, as `began` is. */
  last,
  times,
  /** It keeps its slot while it is watched. */
  pinned,
  count,
}
enum Watched {
  fingerprint,
  began,
  route,
  unique,
  count,
}

const stir = (hash: number, word: number): number => Math.imul(((hash << 13) | (hash >>> 19)) ^ word, GOLDEN);
/** The first of the two slots that a fingerprint may have. */
const placeOf = (fingerprint: number): number => (fingerprint >>> (33 - SLOT_BITS)) * 2 * Seen.count;

function hostsOf({ addresses }: Packet): number {
  const networks = addresses[SOURCE + 1] - addresses[DESTINATION + 1];
  return stir(Math.imul(addresses[SOURCE + 3] ^ networks, GOLDEN), addresses[DESTINATION + 3]);
}

const routeTakenBy = ({ addresses }: Packet, hosts: number): number =>
  routeOf(
    hosts,
    stir(addresses[SOURCE + 1], addresses[SOURCE + 3]),
    stir(addresses[DESTINATION + 1], addresses[DESTINATION + 3]),
  );

/** A program may well send one datagram twice, as SSDP does, and without an IP id nothing tells the two apart. */
const isUnique = ({ protocol, identification }: Packet): boolean =>
  protocol === Protocol.tcp || identification >>> 16 !== 0;

/** Leaves out what a switch, a router or offloading changes between copies: link headers, the TTL and checksums. */
function fingerprintOf(packet: Packet, hosts: number, tellingBytes: number): number {
  const ports = stir(hosts, (packet.sourcePort << 16) | packet.destinationPort);
  let hash = stir(stir(ports, packet.identification), (packet.ipLength << 8) | (packet.tcpFlags ^ packet.protocol));
  if (packet.protocol === Protocol.tcp)
    return stir(stir(stir(hash, packet.tcpSequence), packet.tcpAcknowledgement), packet.tcpWindow);
  // A datagram's own id or sequence number is near its start. An echo has those just before its payload.
  const { bytes, payloadOffset, protocol } = packet;
  const start = protocol === Protocol.icmp || protocol === Protocol.icmpv6 ? payloadOffset - 4 : payloadOffset;
  const end = Math.min(start + tellingBytes, payloadOffset + packet.payloadCaptured);
  for (let at = start; at + 4 <= end; at += 4)
    hash = stir(hash, (bytes[at] << 24) | (bytes[at + 1] << 16) | (bytes[at + 2] << 8) | bytes[at + 3]);
  return hash;
}

/**
 * Removes the copies that a mirror port or `-i any` makes. Being identical is not enough to be a copy: where the link
 * has proved to show every packet N times, one of each N identical packets is kept, and elsewhere all are.
 */
export class DuplicateFilter {
  packets = 0;
  bytes = 0;
  private readonly counts = new CopyCounts();
  private readonly seen = new Int32Array(Seen.count << SLOT_BITS);
  /** A ring. Under load it is full, and the link is learnt from a sample. */
  private readonly watched = new Int32Array(MOST_WATCHED * Watched.count);
  private oldest = 0;
  private watching = 0;
  private packetsUntilRest = REST.afterPackets;
  private mayRest = false;
  private wokeAt = 0;
  private head: Packet[] | undefined = [];

  /** `tellingBytes` is how much of a datagram's payload is compared. */
  constructor(
    private readonly onPacket: (packet: Packet) => void,
    private readonly tellingBytes = TELLING_BYTES,
  ) {}

  add(packet: Packet): void {
    const now = packet.time | 0;
    const rested = ((now - this.wokeAt) | 0) >>> 0;
    const rests = this.mayRest && rested >= REST.awake && rested < REST.period;
    if (rests && !this.counts.isCopied(pathOf(hostsOf(packet)))) this.onPacket(packet);
    else this.examine(packet, now);
  }

  /** Lets go of the start of the input, once no more has come. */
  flush(): void {
    if (!this.head?.length) return;
    while (this.watching > 0) this.concludeOldest();
    this.replay(this.head);
  }

  private examine(packet: Packet, now: number): void {
    const isCopy = this.isCopy(packet, hostsOf(packet), now, this.restedFor(now) < REST.awake - WATCH);
    if (this.head !== undefined) this.hold(packet, this.head);
    else if (!isCopy) this.onPacket(packet);
    else {
      this.packets++;
      this.bytes += packet.ipLength;
    }
  }

  private hold(packet: Packet, head: Packet[]): void {
    head.push(copyPacket(packet));
    const waited = Math.abs(packet.time - head[0].time);
    if (this.counts.samples >= HEAD.samples || head.length === HEAD.packets || waited > HEAD.time) this.replay(head);
  }

  private replay(head: readonly Packet[]): void {
    this.head = undefined;
    this.seen.fill(0);
    this.watching = 0;
    for (const packet of head) this.add(packet);
  }

  /** How far into its period of rest the filter is; 0 while it looks at everything. */
  private restedFor(now: number): number {
    if (this.packetsUntilRest > 0) this.packetsUntilRest--;
    this.mayRest = this.packetsUntilRest === 0 && this.counts.areRare;
    if (this.mayRest) {
      const elapsed = Math.abs((now - this.wokeAt) | 0);
      if (elapsed < REST.period) return elapsed;
    }
    this.wokeAt = now;
    return 0;
  }

  private isCopy(packet: Packet, hosts: number, now: number, mayWatch: boolean): boolean {
    const { seen } = this;
    this.concludeDue(now);
    const fingerprint = fingerprintOf(packet, hosts, this.tellingBytes);
    const found = this.find(fingerprint);
    const known = found >= 0;
    const at = known ? found : this.makeRoom(fingerprint);
    const gap = (now - seen[at + Seen.last]) | 0;
    seen[at + Seen.last] = now;
    if (known && Math.abs(gap) <= COPY_DELAY) {
      const times = seen[at + Seen.times]++;
      return times % this.counts.on(routeTakenBy(packet, hosts), times >= MOST_COPIES || !isUnique(packet)) !== 0;
    }
    seen[at + Seen.fingerprint] = fingerprint;
    seen[at + Seen.times] = 1;
    if (known) return false;
    const watches = mayWatch && this.watching < MOST_WATCHED;
    seen[at + Seen.pinned] = watches ? 1 : 0;
    if (watches) this.watch(fingerprint, now, routeTakenBy(packet, hosts), isUnique(packet));
    return false;
  }

  private find(fingerprint: number): number {
    const at = placeOf(fingerprint);
    if (this.seen[at + Seen.fingerprint] === fingerprint) return at;
    return this.seen[at + Seen.count + Seen.fingerprint] === fingerprint ? at + Seen.count : -1;
  }

  private makeRoom(fingerprint: number): number {
    const { seen } = this;
    const at = placeOf(fingerprint);
    if (seen[at + Seen.count + Seen.pinned]) return at;
    seen[at + Seen.count + Seen.pinned] = seen[at + Seen.pinned];
    seen[at + Seen.count + Seen.fingerprint] = seen[at + Seen.fingerprint];
    seen[at + Seen.count + Seen.last] = seen[at + Seen.last];
    seen[at + Seen.count + Seen.times] = seen[at + Seen.times];
    return at;
  }

  private watch(fingerprint: number, began: number, route: number, unique: boolean): void {
    const at = ((this.oldest + this.watching++) % MOST_WATCHED) * Watched.count;
    this.watched[at + Watched.fingerprint] = fingerprint;
    this.watched[at + Watched.began] = began;
    this.watched[at + Watched.route] = route;
    this.watched[at + Watched.unique] = Number(unique);
  }

  private concludeDue(now: number): void {
    while (this.watching > 0 && Math.abs((now - this.watched[this.oldest * Watched.count + Watched.began]) | 0) > WATCH)
      this.concludeOldest();
  }

  private concludeOldest(): void {
    const { seen, watched } = this;
    const entry = this.oldest * Watched.count;
    const at = this.find(watched[entry + Watched.fingerprint]);
    this.oldest = (this.oldest + 1) % MOST_WATCHED;
    this.watching--;
    if (at < 0) return;
    seen[at + Seen.pinned] = 0;
    const times = seen[at + Seen.times];
    const route = watched[entry + Watched.route];
    const lasted = (seen[at + Seen.last] - watched[entry + Watched.began]) | 0;
    const isRepeated = times > MOST_COPIES || Math.abs(lasted) > COPY_DELAY;
    if (times > 1 && !watched[entry + Watched.unique]) this.counts.doubt(route);
    else this.counts.learn(route, isRepeated ? 0 : times);
  }
}
