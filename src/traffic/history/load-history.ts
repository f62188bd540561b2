import { Count } from "../windows/activity.ts";
import { View } from "../windows/window-key.ts";
import type { WindowSummary } from "../windows/window-summary.ts";
import { HistoryKey, Scope } from "./history-key.ts";
import { HistoryTable, namesOf } from "./history-table.ts";

/** A quiet host shows only in the minute's windows, and a busy one sooner in those of five seconds, so both are kept. */
export enum Load {
  windows,
  packetsIn5s,
  packetsIn60s,
}

/** How much each host usually takes, and how much of that each of its main clients sends. */
export class LoadHistory extends HistoryTable {
  private readonly key = new HistoryKey();

  constructor(capacity: number) {
    super({ tallies: namesOf(Load), marks: [], novelties: 0 }, capacity);
  }

  addWindow(window: WindowSummary): void {
    const { view, length, totals } = window;
    if (length === 0 || view === View.source) return;
    // A source that gets nothing back may be forged, or blocked.
    if (view === View.pair && !(totals[Count.replyPayloadBytes] > 0)) return;
    const slot = this.open(this.keyFor(window, view === View.pair ? Scope.client : Scope.service), window.firstTime);
    this.find(this.keyFor(window, view === View.pair ? Scope.client : Scope.service), window.end);
    this.add(slot, Load.windows);
    this.add(slot, length === 1 ? Load.packetsIn5s : Load.packetsIn60s, totals[Count.packets]);
  }

  private keyFor({ key, protocol }: WindowSummary, scope: Scope) {
    return this.key.set(key, protocol, 0).of(scope);
  }
}
