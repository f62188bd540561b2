const PATHS = 1 << 12;
const LINK = PATHS;
/** So many packets in a row must agree before the count changes. Chance must never raise it. */
const AGREEING = { toRaise: 6, toLower: 3, atStart: 3 };

/** Each packet that came once adds one to the calm, and one that was copied takes `copy` off. */
const CALM = { copy: 32, enough: 512, most: 768 };

enum Cell {
  copies,
  candidate,
  streak,
  count = 4,
}

/** A number for the way from one host to another. Ways that share one merely learn from each other. */
export function pathOf(hosts: number): number {
  return hosts >>> 20;
}

/**
 * Learns how many times the link shows each packet. A mirror copies all that takes a certain way through the switch,
 * whereas a retransmission is the odd packet among many that come once.
 */
export class CopyCounts {
  /** How many packets it has learnt from. */
  lessons = 0;
  private calm = 0;
  private hasSingles = false;
  private readonly cells = new Uint8Array((PATHS + 1) * Cell.count);

  /** Of late, fewer than about one packet in 30 was copied. */
  get areRare(): boolean {
    return this.calm >= CALM.enough;
  }

  isCopied(path: number): boolean {
    return this.cells[path * Cell.count + Cell.copies] > 1;
  }

  /** A path that is not known yet is taken to be like the link, unless the packet is `doubtful` and not all is copied. */
  on(path: number, doubtful: boolean): number {
    const assumed = doubtful && this.hasSingles ? 1 : this.cells[LINK * Cell.count + Cell.copies];
    return this.cells[path * Cell.count + Cell.copies] || assumed || 1;
  }

  /** `copies` is how often one packet was seen, or 0 if its sender repeats it, which leaves that unknown. */
  learn(path: number, copies: number): void {
    this.lessons++;
    this.calm = copies > 1 ? Math.max(0, this.calm - CALM.copy) : Math.min(CALM.most, this.calm + 1);
    this.vote(path * Cell.count, copies, AGREEING.toRaise);
    this.vote(LINK * Cell.count, copies, Math.min(AGREEING.toRaise, Math.max(AGREEING.atStart, this.lessons)));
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
