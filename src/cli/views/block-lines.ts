import { formatCount } from "../../core/format-count.ts";
import { blockedSources, describeKind, describePlaced } from "../../respond/describe.ts";
import type { IncidentReport } from "../../respond/report.ts";
import { clockTime } from "./times.ts";

const MOST_A_MINUTE = 10;
const MINUTE_MS = 60_000;

/** Tells of one open incident's later blocks, a line each. Those of a burst are only counted. */
export class BlockLines {
  private minute = Number.NEGATIVE_INFINITY;
  private printed = 0;
  private withheld = 0;

  next(report: IncidentReport): string[] {
    const now = Date.now();
    const start = `${clockTime(now)}  ${report.enforced ? "Blocked" : "Would block"}`;
    const kind = describeKind(report.incident);
    const lines: string[] = [];
    if (Math.abs(now - this.minute) >= MINUTE_MS) {
      if (this.withheld > 0) lines.push(`${start} ${formatCount(this.withheld)} more: ${kind}`);
      [this.minute, this.printed, this.withheld] = [now, 0, 0];
    }
    const news = new Set(report.news);
    for (const { range, grounds } of blockedSources(report).filter(({ address }) => news.has(address))) {
      if (this.printed++ >= MOST_A_MINUTE) this.withheld++;
      else {
        const placed = report.placed?.filter(({ address }) => report.enforced && address === range) ?? [];
        const scope = placed.length > 0 ? ` from ${describePlaced(placed)}` : "";
        lines.push(`${start} ${range}${scope}: ${kind}${grounds ? `, ${grounds}` : ""}`);
      }
    }
    return lines;
  }
}
