import { BoundedMap } from "../../core/bounded-map.ts";
import { printable } from "../../core/printable.ts";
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
