import { ACTIVITY_WORDS, type ActivityLog, COUNTS, Count, FIRST_IN_WINDOW } from "./activity.ts";
import { VIEWS, View } from "./window-key.ts";
import { evidence, MICROSECONDS, WINDOW_LENGTHS } from "./window-lengths.ts";
import { WindowSummary } from "./window-summary.ts";

const MAX_SUMMARIES = 50_000;
const TALLY_CELLS = 1 << 20;
const FULL = 255;

/** What the windows of every length share. */
export class WindowWorkspace {
  /** For each log row, the hash of its key in each view. */
  readonly hashes: Int32Array;
  /** Evidence by key hash. Collisions only overstate it, so no window that deserves a summary is passed over. */
  readonly tally = new Uint8ClampedArray(TALLY_CELLS);
  /** Activity rows left out of a window because every summary was in use. */
  dropped = 0;
  private readonly spare: WindowSummary[] = [];
  private made = 0;

  constructor(readonly log: ActivityLog) {
    this.hashes = new Int32Array(log.capacity * VIEWS.length);
  }

  take(view: number): WindowSummary | undefined {
    // The last fifth is kept for targets, so that a crowd of sources cannot hide a flood.
    const limit = view === View.target ? MAX_SUMMARIES : 0.8 * MAX_SUMMARIES;
    if (this.made - this.spare.length >= limit) return undefined;
    if (this.spare.length > 0) return this.spare.pop();
    this.made++;
    return new WindowSummary();
  }

  giveBack(summary: WindowSummary): void {
    this.spare.push(summary);
  }
}

/**
 * The current window of one length. Most hosts do too little to judge, so the log is first tallied by key, and only
 * keys with enough evidence get a summary. That is also why a flood of forged sources costs no memory.
 */
export class OpenWindows {
  start = Number.NaN;
  end = Number.NaN;
  /** How many rows of the log are already summarised. */
  private summarised = 0;
  private readonly byHash = new Map<number, WindowSummary>();

  constructor(
    private readonly length: number,
    private readonly workspace: WindowWorkspace,
  ) {}

  contains(time: number): boolean {
    return time >= this.start && time < this.end;
  }

  moveTo(time: number): void {
    const duration = WINDOW_LENGTHS[this.length].seconds * MICROSECONDS;
    this.start = Math.floor(time / duration) * duration;
    this.end = this.start + duration;
  }

  /** Takes in the rest of the log, which is about to be cleared, and forgets keys with too little evidence so far. */
  absorbLog(leastEvidence: number): void {
    this.summarise(leastEvidence);
    this.summarised = 0;
  }

  /** Appends the window's summaries to `closed`. The caller gives them back to the workspace. */
  close(leastEvidence: number, closed: WindowSummary[]): void {
    this.summarise(leastEvidence);
    if (this.byHash.size === 0) return;
    for (const summary of this.byHash.values()) closed.push(summary);
    this.byHash.clear();
  }

  private summarise(leastEvidence: number): void {
    const { log, tally, hashes } = this.workspace;
    const from = this.summarised;
    const earlier = [...this.byHash.keys()];
    for (const hash of earlier) tally[hash % TALLY_CELLS] = FULL;
    this.tallyRows(from, log.rows, FULL / leastEvidence);
    for (let view = 0; view < VIEWS.length; view++) this.addRows(view, from, log.rows);
    for (const hash of earlier) tally[hash % TALLY_CELLS] = 0;
    if (log.rows - from > TALLY_CELLS / 256) tally.fill(0);
    else for (let at = from * VIEWS.length; at < log.rows * VIEWS.length; at++) tally[hashes[at] % TALLY_CELLS] = 0;
    this.summarised = log.rows;

    for (const [hash, summary] of this.byHash) {
      if (summary.evidence >= leastEvidence) continue;
      this.byHash.delete(hash);
      this.workspace.giveBack(summary);
    }
  }

  private tallyRows(from: number, to: number, scale: number): void {
    const { log, tally, hashes } = this.workspace;
    const { words, counts } = log;
    const length = WINDOW_LENGTHS[this.length];
    const perConversation = Math.ceil(evidence(length, 1, 0, 0) * scale);
    for (let row = from; row < to; row++) {
      const first = (words[row * ACTIVITY_WORDS + FIRST_IN_WINDOW] >> this.length) & 1;
      const requests = counts[row * COUNTS + Count.requests];
      const amount = Math.ceil(evidence(length, first, requests, counts[row * COUNTS + Count.packets]) * scale);
      const at = row * VIEWS.length;
      tally[hashes[at + View.target] & (TALLY_CELLS - 1)] += amount;
      tally[hashes[at + View.pair] & (TALLY_CELLS - 1)] += amount;
      tally[hashes[at + View.source] & (TALLY_CELLS - 1)] += first * perConversation;
    }
  }

  private addRows(view: number, from: number, to: number): void {
    const { log, tally, hashes } = this.workspace;
    let summary: WindowSummary | undefined;
    let summaryHash = -1;
    for (let row = from; row < to; row++) {
      const hash = hashes[row * VIEWS.length + view];
      if (tally[hash & (TALLY_CELLS - 1)] !== FULL) continue;
      const at = row * ACTIVITY_WORDS;
      if (hash !== summaryHash || !summary?.hasKey(view, log.words, at)) summary = this.summaryOf(view, hash, at);
      summaryHash = hash;
      if (summary) summary.add(log, row);
      else this.workspace.dropped++;
    }
  }

  private summaryOf(view: number, hash: number, at: number): WindowSummary | undefined {
    const { words } = this.workspace.log;
    // Keys that share a hash take the next number that falls in the same tally cell.
    for (let place = hash; ; place += TALLY_CELLS) {
      const found = this.byHash.get(place);
      if (found?.hasKey(view, words, at)) return found;
      if (found) continue;
      const summary = this.workspace.take(view);
      summary?.reset(view, this.length, this.start, words, at);
      if (summary) this.byHash.set(place, summary);
      return summary;
    }
  }
}
