import { Count } from "../windows/activity.ts";
import { sizeVariation } from "../windows/window-features.ts";
import { View } from "../windows/window-key.ts";
import { Length, WINDOW_LENGTHS } from "../windows/window-lengths.ts";
import type { WindowSummary } from "../windows/window-summary.ts";
import { HistoryKey, Scope } from "./history-key.ts";
import { HistoryTable, namesOf, Span } from "./history-table.ts";

/** A quiet host shows only in the minute's windows, and a busy one sooner in those of five seconds, so both are kept. */
enum Load {
  evidence,
  packetsIn5s,
  packetsIn60s,
}

/** One visit to an idle host is no habit: it takes three minutes of a busy client, or ten minutes of six connections each. */
const EVIDENCE = { needed: 10, mostFromWindow: 4 };
const LEAST_AGE_SECONDS = 30;
/** A proxy fetches many different things. A flood that is only warming up does not. */
const VARIED_RESPONSES = 0.08;

const packetsOf = ({ length }: WindowSummary): Load =>
  length === Length.fiveSeconds ? Load.packetsIn5s : Load.packetsIn60s;

/** How much each host usually takes, and how much of that each of its main clients sends. */
export class LoadHistory extends HistoryTable {
  private readonly key = new HistoryKey();

  constructor(capacity: number) {
    super({ tallies: namesOf(Load), marks: [], novelties: 0 }, capacity);
  }

  private annotate(windows: readonly WindowSummary[]): void {
    if (this.size === 0) return;
    const rates = new Map<number, number>();
    for (const window of windows.filter(({ view }) => view === View.target || view === View.pair)) {
      const target = this.find(this.keyFor(window, Scope.service), window.end);
      if (target < 0) continue;
      // A length's targets come before its pairs, which are judged by all that their target takes.
      const place = WINDOW_LENGTHS.length * target + window.length;
      if (!rates.has(place)) rates.set(place, window.totals[Count.packets] / window.seconds);
      const usual = Math.max(this.usualRate(target, Load.packetsIn5s), this.usualRate(target, Load.packetsIn60s));
      if (this.age(target) >= LEAST_AGE_SECONDS && usual > 0) window.loadOverUsual = (rates.get(place) ?? 0) / usual;
      if (window.view === View.pair) window.usualShare = this.shareOf(window, target);
    }
  }

  /** Tells the windows that closed together how they compare with the past, and then makes them part of it. */
  addWindows(windows: readonly WindowSummary[]): void {
    this.annotate(windows);
    for (const window of windows) {
      const { view, length, totals, evidence } = window;
      if (length === Length.tick || evidence < 1 || !(view === View.pair || view === View.target)) continue;
      const key = this.keyFor(window, view === View.pair ? Scope.client : Scope.service);
      const isVaried = sizeVariation(totals, Count.responseSizes) > VARIED_RESPONSES;
      const slot = isVaried || view === View.target ? this.open(key, window.start) : this.find(key, window.start);
      if (slot < 0) continue;
      this.fade(slot, window.end);
      if (length === Length.minute && (isVaried || view === View.target))
        this.add(slot, Load.evidence, Math.min(evidence, EVIDENCE.mostFromWindow));
      this.add(slot, packetsOf(window), totals[Count.packets]);
    }
  }

  /** What an attacker sent is no part of its usual share. */
  forget(pair: WindowSummary): void {
    const slot = this.find(this.keyFor(pair, Scope.client), pair.end);
    if (slot >= 0) this.clear(slot, pair.end);
  }

  /** Nor is it part of what the target usually takes, or a flood would excuse the next one. */
  discount(pair: WindowSummary): void {
    const slot = pair.length === Length.tick ? -1 : this.find(this.keyFor(pair, Scope.service), pair.end);
    if (slot >= 0) this.add(slot, packetsOf(pair), -pair.totals[Count.packets]);
  }

  private shareOf(pair: WindowSummary, target: number): number {
    const client = this.find(this.keyFor(pair, Scope.client), pair.end);
    if (this.tally(client, Load.evidence, Span.day) < EVIDENCE.needed) return Number.NaN;
    const earlier = (slot: number): number =>
      Math.max(this.earlier(slot, Load.packetsIn5s), this.earlier(slot, Load.packetsIn60s));
    return Math.min(1, earlier(client) / earlier(target));
  }

  private keyFor({ key, protocol }: WindowSummary, scope: Scope) {
    return this.key.set(key, protocol, 0).of(scope);
  }
}
