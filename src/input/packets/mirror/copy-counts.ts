const PATHS = 1 << 12;
const HOST_BITS = 9;
const HOSTS = 1 << HOST_BITS;
const [SENDERS, RECEIVERS, LINK] = [PATHS, PATHS + HOSTS, PATHS + 2 * HOSTS];
/** So many packets in a row must agree before the count changes. Chance must never raise it. */
const AGREEING = { toRaise: 6, toLower: 3, atStart: 3 };

/** A score of how rare copies are: each packet that came once adds one, and one that was copied takes `copy` off. */
const RARITY = { copy: 32, enough: 512, most: 768 };

enum Cell {
  copies,
  candidate,
  streak,
  count = 4,
}

/** A pair of hosts' bucket, given their hash. Pairs that share one merely learn from each other. */
export function pathOf(hosts: number): number {
  return hosts >>> 20;
}

/** Packs the buckets of a path, its sender and its receiver into one number. The arguments are hashes. */
export function routeOf(hosts: number, sender: number, receiver: number): number {
  return (
    (((pathOf(hosts) << HOST_BITS) | (sender >>> (32 - HOST_BITS))) << HOST_BITS) | (receiver >>> (32 - HOST_BITS))
  );
}

const pathAt = (route: number): number => (route >>> (2 * HOST_BITS)) * Cell.count;
const senderAt = (route: number): number => (SENDERS + ((route >>> HOST_BITS) % HOSTS)) * Cell.count;
const receiverAt = (route: number): number => (RECEIVERS + (route % HOSTS)) * Cell.count;

/**
 * Learns how many times the link shows each packet. A mirror copies all that takes a certain path through the switch,
 * whereas a retransmission is the odd packet among many that come once.
 */
export class CopyCounts {
  /** How many packets it has learnt from. */
  samples = 0;
  private rarity = 0;
  private hasSingles = false;
  private readonly cells = new Uint8Array((LINK + 1) * Cell.count);

  /** Of late, fewer than about one packet in 30 was copied. */
  get areRare(): boolean {
    return this.rarity >= RARITY.enough;
  }

  isCopied(path: number): boolean {
    return this.cells[path * Cell.count + Cell.copies] > 1;
  }

  /**
   * A path that is not known yet is taken to be like its sender's others, its receiver's, or else the link, unless the
   * packet is `doubtful` and not all is copied.
   */
  on(route: number, doubtful: boolean): number {
    const { cells } = this;
    const like = cells[senderAt(route) + Cell.copies] || cells[receiverAt(route) + Cell.copies];
    const assumed = doubtful && this.hasSingles ? 1 : like || cells[LINK * Cell.count + Cell.copies];
    return cells[pathAt(route) + Cell.copies] || assumed || 1;
  }

  /** A packet came several times, which its sender may have meant. It still breaks a run of packets that came once. */
  doubt(route: number): void {
    for (const at of [pathAt(route), senderAt(route), receiverAt(route), LINK * Cell.count])
      if (this.cells[at + Cell.candidate] === 1) this.cells[at + Cell.streak] = 0;
  }

  /** `copies` is how often one packet was seen, or 0 if its sender repeats it, which leaves that unknown. */
  learn(route: number, copies: number): void {
    this.samples++;
    this.rarity = copies > 1 ? Math.max(0, this.rarity - RARITY.copy) : Math.min(RARITY.most, this.rarity + 1);
    this.vote(pathAt(route), copies, AGREEING.toRaise);
    this.vote(senderAt(route), copies, AGREEING.toRaise);
    this.vote(receiverAt(route), copies, AGREEING.toRaise);
    this.vote(LINK * Cell.count, copies, Math.min(AGREEING.toRaise, Math.max(AGREEING.atStart, this.samples)));
    if (this.cells[LINK * Cell.count + Cell.copies] === 1) this.hasSingles = true;
  }

  private vote(at: number, copies: number, toRaise: number): void {
    const { cells } = this;
    const streak = copies === cells[at + Cell.candidate] ? Math.min(cells[at + Cell.streak] + 1, AGREEING.toRaise) : 1;
    cells[at + Cell.candidate] = copies;
    cells[at + Cell.streak] = streak;
    if (copies > 0 && streak >= (copies === 1 ? AGREEING.toLower : toRaise)) cells[at + Cell.copies] = copies;
  }
}
