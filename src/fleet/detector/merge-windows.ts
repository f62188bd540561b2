import { WindowSummary } from "../../traffic/windows/window-summary.ts";
import { holdsObservations } from "../wire/observations.ts";
import type { Refusals } from "../wire/refusals.ts";
import { MOST_SENSORS_NAMED } from "../wire/reports.ts";
import { decodeWindow, scanWindows } from "../wire/windows.ts";
import type { Tick } from "./reorder-buffer.ts";

/** Evidence travels in single precision; the merged window's own is the judge. */
const NEARLY_ENOUGH = 0.999;
const MOST_WINDOWS = 200_000;

interface Shares {
  evidence: number;
  readonly encoded: Uint8Array[];
  readonly sensors: string[];
}

/** Merges what the sensors saw of each host. Most hosts stay too slight to judge, and are never decoded. */
export class WindowMerger {
  received = 0;
  /** Merged windows left out because one tick had too many. */
  dropped = 0;
  private readonly pool: WindowSummary[] = [];
  private readonly share = new WindowSummary();

  constructor(private readonly refusals: Refusals) {}

  /** Each merged window, and the sensors that saw it. The windows are reused by the next call. */
  merge(tick: Tick): Map<WindowSummary, string[]> {
    const merged = new Map<WindowSummary, string[]>();
    for (const { evidence, encoded, sensors } of this.groupByKey(tick)) {
      if (!(evidence >= NEARLY_ENOUGH)) continue;
      if (merged.size >= MOST_WINDOWS) this.dropped++;
      else {
        this.pool[merged.size] ??= new WindowSummary();
        const window = this.pool[merged.size];
        if (this.mergeInto(window, encoded, tick.time)) merged.set(window, sensors);
      }
    }
    return merged;
  }

  private groupByKey({ parts }: Tick): Iterable<Shares> {
    const byKey = new Map<string, Shares>();
    for (const { from, bytes } of parts) {
      if (holdsObservations(bytes)) continue;
      const add = (key: string, evidence: number, encoded: Uint8Array): void => {
        const shares = byKey.get(key);
        this.received++;
        if (!shares) return void byKey.set(key, { evidence, encoded: [encoded], sensors: [from] });
        shares.evidence += evidence || 0;
        shares.encoded.push(encoded);
        if (shares.sensors.length < MOST_SENSORS_NAMED) shares.sensors.push(from);
      };
      this.refusals.attempt(() => scanWindows(bytes, add));
    }
    return byKey.values();
  }

  /** Gives whether any share could be read. */
  private mergeInto(window: WindowSummary, encoded: readonly Uint8Array[], end: number): boolean {
    let filled = false;
    for (const bytes of encoded) {
      this.refusals.attempt(() => {
        decodeWindow(bytes, end, filled ? this.share : window);
        if (filled) window.merge(this.share);
        filled = true;
      });
    }
    return filled;
  }
}
