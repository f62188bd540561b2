import { ACTIVITY_WORDS } from "./activity.ts";
import { SUMMARISED, TALLY_CELLS } from "./evidence-tally.ts";
import { VIEWS, WINDOW_KEY_WORDS, writeWindowKey } from "./window-key.ts";
import { MICROSECONDS, WINDOW_LENGTHS } from "./window-lengths.ts";
import { Total, type WindowSummary } from "./window-summary.ts";
import type { WindowWorkspace } from "./window-workspace.ts";

interface Entry {
  readonly hash: number;
  readonly summary: WindowSummary;
  /** False until its evidence is known to be its own, and not that of a key with a similar hash. */
  confirmed: boolean;
}

/**
 * The current window of one length. Most hosts do too little to judge, so the log is first tallied by key, and only
 * keys with enough evidence get a summary. That is also why a flood of forged sources costs no memory.
 *
 * A row is summarised once, by the shortest window that wants it; that summary is then merged into the next length's.
 */
export class OpenWindows {
  start = Number.NaN;
  end = Number.NaN;
  /** Where this window starts in the log. */
  private firstRow = 0;
  private readonly byHash = VIEWS.map(() => new Map<number, Entry>());
  private readonly key = new Int32Array(WINDOW_KEY_WORDS);

  constructor(
    private readonly length: number,
    private readonly workspace: WindowWorkspace,
    private readonly longer?: OpenWindows,
  ) {}

  contains(time: number): boolean {
    return time >= this.start && time < this.end;
  }

  moveTo(time: number): void {
    const duration = WINDOW_LENGTHS[this.length].seconds * MICROSECONDS;
    this.start = Math.floor(time / duration) * duration;
    this.end = this.start + duration;
  }

  /** Call when the log shrinks to the `kept` rows. */
  renumber(kept: Int32Array): void {
    const first = kept.findIndex((row) => row >= this.firstRow);
    this.firstRow = first < 0 ? kept.length : first;
  }

  /** Appends the window's summaries to `closed`. The caller gives them back to the workspace. */
  close(leastEvidence: number, closed: WindowSummary[]): void {
    this.summarise(leastEvidence);
    this.firstRow = this.workspace.log.rows;
    for (const entries of this.byHash) {
      for (const entry of entries.values()) {
        this.longer?.takeOver(entry);
        closed.push(entry.summary);
      }
      if (entries.size > 0) entries.clear();
    }
  }

  /** Takes in the window's rows whose keys have enough evidence by now. */
  summarise(leastEvidence: number): void {
    const { tally, hashes, log } = this.workspace;
    for (let view = 0; view < VIEWS.length && this.firstRow < log.rows; view++) {
      const known = [...this.byHash[view].keys()];
      const rows = tally.sift(view, this.length, hashes[view], this.firstRow, known, leastEvidence);
      const owners = this.addRows(view, rows);
      this.confirm(this.byHash[view], leastEvidence);
      for (let index = 0; index < rows.length; index++)
        if (owners[index]?.confirmed) hashes[view][rows[index]] = SUMMARISED;
    }
  }

  /** Returns the entry that took each row. */
  private addRows(view: number, rows: Int32Array): (Entry | undefined)[] {
    const { log } = this.workspace;
    const { key } = this;
    const hashes = this.workspace.hashes[view];
    const owners = new Array<Entry | undefined>(rows.length);
    let entry: Entry | undefined;
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index];
      writeWindowKey(view, log.words, row * ACTIVITY_WORDS, key);
      if (entry?.hash !== hashes[row] || !entry.summary.hasKey(key)) entry = this.entryFor(view, hashes[row], key);
      if (entry) entry.summary.add(log, row);
      else this.workspace.dropped++;
      owners[index] = entry;
    }
    return owners;
  }

  /** Keys that passed the tally only by a collision go, so that no result depends on the hash. */
  private confirm(entries: Map<number, Entry>, leastEvidence: number): void {
    for (const [place, entry] of entries) {
      entry.confirmed ||= entry.summary.evidence >= leastEvidence;
      if (entry.confirmed) continue;
      entries.delete(place);
      this.workspace.giveBack(entry.summary);
    }
  }

  private takeOver({ hash, summary }: Entry): void {
    const entry = this.entryFor(summary.view, hash, summary.key);
    if (entry) {
      entry.summary.merge(summary);
      entry.confirmed = true;
    } else this.workspace.dropped += summary.totals[Total.activities];
  }

  private entryFor(view: number, hash: number, key: Int32Array): Entry | undefined {
    const entries = this.byHash[view];
    // Keys that share a hash take the next number that falls in the same tally cell.
    let place = hash;
    for (let found = entries.get(place); found; found = entries.get(place)) {
      if (found.summary.hasKey(key)) return found;
      place += TALLY_CELLS;
    }
    const summary = this.workspace.take(view);
    if (!summary) return undefined;
    summary.reset(view, this.length, this.start, key);
    const entry = { hash, summary, confirmed: false };
    entries.set(place, entry);
    return entry;
  }
}
