import type { ActivityLog } from "./activity.ts";
import { EvidenceTally } from "./evidence-tally.ts";
import { VIEWS, View } from "./window-key.ts";
import { WindowSummary } from "./window-summary.ts";

const MAX_SUMMARIES = 30_000;

/** What the windows of every length share. */
export class WindowWorkspace {
  /** For each view, the hash of each log row's key. */
  readonly hashes: Int32Array[];
  readonly tally: EvidenceTally;
  /** Activity left out of a window because every summary was in use. */
  dropped = 0;
  private readonly spare: WindowSummary[] = [];
  private made = 0;

  constructor(readonly log: ActivityLog) {
    this.hashes = VIEWS.map(() => new Int32Array(log.capacity));
    this.tally = new EvidenceTally(log);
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
