import { SECOND } from "../../core/time.ts";
import { Count } from "./activity.ts";
import { evidenceOf, SUMMARISED, TALLY_CELLS } from "./evidence-tally.ts";
import { HOST_VIEWS, View } from "./window-key.ts";
import { WINDOW_LENGTHS } from "./window-lengths.ts";
import type { WindowSummary } from "./window-summary.ts";
import type { WindowWorkspace } from "./window-workspace.ts";

interface Entry {
  readonly hash: number;
  readonly summary: WindowSummary;
}

/** The share of a full table that gives way at once. */
const SHED = 0.25;
/** The faintest attack that a model finds has more evidence than this. */
const HARMLESS_EVIDENCE = 3;

/** The heaviest stay, and before them those whose conversations fail, and targets, which stand for all of their sources. */
function priorityOf({ evidence, view, totals }: WindowSummary): number {
  const failing = totals[Count.replyPayloadBytes] > 0 ? 1 - totals[Count.answered] / totals[Count.opened] || 0 : 1;
  return evidence * (1 + 3 * Math.max(0, failing)) * (view === View.target ? 4 : 1);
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
  firstRow = 0;
  private size = 0;
  private readonly byHash = HOST_VIEWS.map(() => new Map<number, Entry>());

  constructor(
    private readonly length: number,
    private readonly workspace: WindowWorkspace,
    private readonly mostSummaries: number,
    private readonly longer?: OpenWindows,
  ) {}

  contains(time: number): boolean {
    return time >= this.start && time < this.end;
  }

  moveTo(time: number): void {
    const duration = WINDOW_LENGTHS[this.length].seconds * SECOND;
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
    this.size = 0;
  }

  /** Takes in the window's rows whose keys have enough evidence by now. */
  summarise(leastEvidence: number): void {
    const { tally, groups, hashes, log } = this.workspace;
    for (let view = 0; view < HOST_VIEWS.length && this.firstRow < log.rows; view++) {
      const known = [...this.byHash[view].keys()];
      groups.sort(view, tally.sift(view, this.length, hashes[view], this.firstRow, known, leastEvidence), hashes[view]);
      for (let group = 0; group < groups.count; group++) {
        this.addRows(view, groups.keyOf(group), groups.rowsOf(group), leastEvidence);
      }
    }
  }

  private addRows(view: number, key: Int32Array, rows: Int32Array, leastEvidence: number): void {
    const { workspace } = this;
    const hashes = workspace.hashes[view];
    const hash = hashes[rows[0]];
    const place = this.placeOf(view, hash, key);
    const known = this.byHash[view].get(place)?.summary;
    // Keys that passed the tally only by a collision go, so that no result depends on the hash.
    if (!known && evidenceOf(workspace.log, rows, view, this.length) < leastEvidence) return;
    const summary = known ?? this.open(view, place, hash, key);
    summary.add(workspace.log, rows);
    for (let at = 0; at < rows.length; at++) hashes[rows[at]] = SUMMARISED;
  }

  private takeOver({ hash, summary: shorter }: Entry): void {
    const { view, key } = shorter;
    const place = this.placeOf(view, hash, key);
    const summary = this.byHash[view].get(place)?.summary ?? this.open(view, place, hash, key);
    summary.merge(shorter);
  }

  /** Where the key's entry is, or would go. Keys that share a hash take the next number in the same tally cell. */
  private placeOf(view: number, hash: number, key: Int32Array): number {
    let place = hash;
    while (this.byHash[view].get(place)?.summary.hasKey(key) === false) place += TALLY_CELLS;
    return place;
  }

  private open(view: number, place: number, hash: number, key: Int32Array): WindowSummary {
    if (this.size++ >= this.mostSummaries) this.shed();
    const summary = this.workspace.take();
    summary.reset(view, this.length, this.start, key);
    this.byHash[view].set(place, { hash, summary });
    return summary;
  }

  private shed(): void {
    const { workspace } = this;
    const ranked = this.byHash
      .flatMap((entries) =>
        [...entries].map(([place, { summary }]) => ({ entries, place, summary, priority: priorityOf(summary) })),
      )
      .sort((a, b) => a.priority - b.priority);
    for (const { entries, place, summary } of ranked.slice(0, Math.ceil(SHED * ranked.length))) {
      workspace[summary.evidence < HARMLESS_EVIDENCE ? "crowdedOut" : "dropped"]++;
      workspace.giveBack(summary);
      entries.delete(place);
      this.size--;
    }
  }
}
