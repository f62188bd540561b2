import type { ActivityLog } from "./activity.ts";
import { EvidenceTally, SUMMARISED } from "./evidence-tally.ts";
import { RowGroups } from "./row-groups.ts";
import { HOST_VIEWS } from "./window-key.ts";
import { WindowSummary } from "./window-summary.ts";

/** What the windows of every length share. */
export class WindowWorkspace {
  /** For each view, the hash of each log row's key. */
  readonly hashes: Int32Array[];
  readonly tally: EvidenceTally;
  readonly groups: RowGroups;
  /** Windows that gave way to heavier ones: those that held too little to be an attack, and the others. */
  crowdedOut = 0;
  dropped = 0;
  private readonly spare: WindowSummary[] = [];

  constructor(readonly log: ActivityLog) {
    this.hashes = HOST_VIEWS.map(() => new Int32Array(log.capacity));
    this.tally = new EvidenceTally(log);
    this.groups = new RowGroups(log);
  }

  /** The latest rows, at most `most`, that no summary in this view holds. */
  unsummarisedRows(view: number, most: number): Int32Array {
    const rows = new Int32Array(most);
    let first = most;
    for (let row = this.log.rows - 1; row >= 0 && first > 0; row--)
      if (this.hashes[view][row] !== SUMMARISED) rows[--first] = row;
    return rows.subarray(first);
  }

  /** Shrinks the log to these rows, which are in ascending order. */
  keepRows(rows: Int32Array): void {
    const { log } = this;
    // All as words, so that the loop meets one type of array.
    for (const { buffer } of [log.words, log.counts, log.times, ...this.hashes]) {
      const words = new Int32Array(buffer);
      const width = words.length / log.capacity;
      for (let to = 0; to < rows.length; to++) {
        for (let at = 0, from = rows[to] * width; at < width; at++) words[to * width + at] = words[from + at];
      }
    }
    for (let to = 0; to < rows.length; to++) log.firstInWindow[to] = log.firstInWindow[rows[to]];
    log.shrink(rows.length);
  }

  take(): WindowSummary {
    return this.spare.pop() ?? new WindowSummary();
  }

  giveBack(summary: WindowSummary): void {
    this.spare.push(summary);
  }
}
