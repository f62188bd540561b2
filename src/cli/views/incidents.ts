import { BoundedMap } from "../../core/bounded-map.ts";
import type { Counters } from "../../core/counters.ts";
import { countOf, formatCount } from "../../core/format-count.ts";
import { printable } from "../../core/printable.ts";
import { COUNTERS } from "../../respond/counters.ts";
import { coverageOf, describePassedBy, warnOfBlindness } from "../../respond/coverage.ts";
import { describeIncident, type IncidentDescription } from "../../respond/describe.ts";
import { type IncidentReport, MOST_OPEN_INCIDENTS } from "../../respond/report.ts";
import { BlockLines } from "./block-lines.ts";

const HEADING = ["WHEN (UTC)", "KIND", "TARGET", "SOURCES", "PKT/S", "SCORE"];
/** Fixed, so that rows printed one at a time line up; they sum to 80 with the gaps. A negative width aligns right. */
const COLUMN_WIDTHS = [20, 18, 18, -7, -6, -6];
const LABEL_WIDTH = 15;
const WIDTH = { least: 80, most: 120 };
/** How many finished incidents are held back to be sorted. */
const BATCH = 1000;

function formatRow(cells: readonly string[]): string {
  let line = "";
  let edge = -1;
  for (const [column, cell] of cells.map(printable).entries()) {
    const width = COLUMN_WIDTHS[column];
    // A long cell takes the slack of its neighbours, so later columns stay in place where they can.
    const start = width > 0 ? edge + 1 : edge + 1 - width - cell.length;
    line = (column === 0 ? "" : `${line} `).padEnd(start) + cell;
    edge += Math.abs(width) + 1;
  }
  return line;
}

function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of printable(text).split(" ")) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(last === undefined ? word : `  ${word}`);
  }
  return lines;
}

export const formatHeading = (): string => formatRow(HEADING);
export const widthFor = (columns = WIDTH.least): number => Math.min(Math.max(columns, WIDTH.least), WIDTH.most);

/** An incident's row and, under it, `facts` and its details wrapped to `width`. */
export function formatIncident(
  report: IncidentReport,
  width: number,
  facts: IncidentDescription["details"] = [],
): string {
  const { when, kind, target, sources, rate, score, details } = describeIncident(report);
  const lines = [...facts, ...details].flatMap(([label, texts]) =>
    texts
      // A filter is there to be copied, and a line break would split it into two commands.
      .flatMap((text) => (label.endsWith("filter") ? printable(text) : wrap(text, width - LABEL_WIDTH)))
      .map((line, index) => (index === 0 ? `  ${label}` : "").padEnd(LABEL_WIDTH) + line),
  );
  return [formatRow([when, kind, target, sources, rate, score]), ...lines].join("\n");
}

/** What was last printed of an open incident. */
interface Shown {
  readonly kind: string;
  /** Undefined until there is a block; then whether the firewall has it. */
  readonly blocks?: boolean;
  readonly lines: BlockLines;
}

/** Prints each finished incident once, in order of start. One that is happening now is printed at once. */
export class IncidentTable {
  private readonly width: number;
  private finished: IncidentReport[] = [];
  private readonly shown = new BoundedMap<string, Shown>(MOST_OPEN_INCIDENTS);
  private started = false;

  constructor(
    private readonly print: (text: string) => void,
    columns?: number,
  ) {
    this.width = widthFor(columns);
  }

  add(report: IncidentReport, happening: boolean): void {
    const { id, state, kind } = report.incident;
    const shown = this.shown.get(id);
    if (state === "closed") {
      if (this.shown.delete(id)) this.show(report, "ended");
      else if (this.finished.push(report) >= BATCH) this.flush();
    } else if (happening) {
      const blocks = report.block.length > 0 ? report.enforced : shown?.blocks;
      const lines = shown?.lines ?? new BlockLines();
      this.shown.set(id, { kind, blocks, lines });
      if (!shown || shown.kind !== kind || shown.blocks !== blocks) this.show(report, shown ? "going on" : "started");
      else for (const line of lines.next(report)) this.print(wrap(line, this.width - 2).join("\n"));
    }
  }

  flush(): void {
    for (const report of this.finished.sort((a, b) => a.incident.start - b.incident.start)) this.show(report);
    this.finished = [];
  }

  private show(report: IncidentReport, status?: string): void {
    const described = formatIncident(report, this.width, status ? [["Status", [status]]] : []);
    this.print(`${this.started ? "" : formatHeading()}\n${described}`);
    this.started = true;
  }
}

export function formatLosses(counters: object): string[] {
  return Object.entries(counters)
    .filter(([name, count]) => (COUNTERS[name]?.loss || COUNTERS[name]?.mended) && count > 0)
    .map(([name, count]) => `${formatCount(count)} ${COUNTERS[name]?.words}.`);
}

const READ_NOUNS = {
  records: "flow record",
  lookups: "DNS look-up",
  hellos: "TLS hello",
  requests: "HTTP request",
  logins: "login",
};

function joined(parts: readonly string[]): string {
  return [parts.slice(0, -1).join(", "), parts.at(-1)].filter(Boolean).join(" and ");
}

function readParts(counts: Partial<Record<keyof typeof READ_NOUNS | "packets", number>>): string[] {
  const logged = Object.entries(READ_NOUNS).flatMap(([name, noun]) => {
    const count = counts[name as keyof typeof READ_NOUNS];
    return count ? [countOf(count, noun)] : [];
  });
  if (counts.records === undefined) return [countOf(counts.packets ?? 0, "packet"), ...logged];
  return logged.length > 0 ? logged : [countOf(0, READ_NOUNS.records)];
}

/** Like "12 flow records and 3 logins". */
export function describeRead(counts: Parameters<typeof readParts>[0]): string {
  return joined(readParts(counts));
}

const NOTHING_FOUND = {
  most: "No incidents in",
  lossy: "No attack showed, but some traffic was lost. Read",
  little: "Most of the traffic was not judged, and no attack showed in the rest. Read",
  none: "Nothing was judged. Read",
};

/** One line on what was read, then one for each kind of loss. */
export function formatDetectionSummary(counters: Counters): string {
  const { incidents = 0, ignoredIncidents = 0, conversations = 0, records } = counters;
  const ignored = ignoredIncidents > 0 ? ` reported and ${formatCount(ignoredIncidents)} ignored` : "";
  const found =
    incidents + ignoredIncidents === 0
      ? NOTHING_FOUND[coverageOf(counters)]
      : `${countOf(incidents, "incident")}${ignored} in`;
  const read = [...readParts(counters), ...(records === 0 ? [] : [countOf(conversations, "conversation")])];
  return [
    `${found} ${joined(read)}.`,
    ...describePassedBy(counters).map((phrase) => `${phrase}.`),
    ...formatLosses(counters),
    ...warnOfBlindness(counters),
  ].join("\n");
}
