import * as Plot from "@observablehq/plot";
import type { MatrixPlot } from "./report.ts";
import { ACCENT, WRONG } from "./style.ts";

const LABEL_CHARACTERS = 36;
const CHARACTER_WIDTH = 6.8;
/** A matrix with more columns than this takes the page's whole width. */
const FEW_COLUMNS = 6;
const WIDTHS = { small: 520, large: 1060 };
const ROW_HEIGHT = 20;

/** Names for an axis, cut short in the middle, and the margin that they need. */
export function shorten(names: readonly string[]): { labels: string[]; width: number } {
  const half = LABEL_CHARACTERS / 2;
  const labels = names.map((name) =>
    name.length > 2 * half ? `${name.slice(0, half - 1)}…${name.slice(-half)}` : name,
  );
  return { labels, width: 16 + CHARACTER_WIDTH * Math.max(...labels.map((label) => label.length)) };
}

/** The classes that have rows, largest first, and those that were ever predicted, in the same order. */
function occupied({ classes, counts }: MatrixPlot) {
  const totals = counts.map((row) => row.reduce((sum, count) => sum + count, 0));
  const isPredicted = classes.map((_, column) => counts.some((row) => row[column] > 0));
  const order = [...classes.keys()].sort(
    (a, b) => Number(isPredicted[b]) - Number(isPredicted[a]) || totals[b] - totals[a],
  );
  return {
    totals,
    rows: order.filter((row) => totals[row] > 0),
    columns: order.filter((column) => isPredicted[column]),
  };
}

export function isLarge(plot: MatrixPlot): boolean {
  return occupied(plot).columns.length > FEW_COLUMNS;
}

/** A drawing, unlike a table, shrinks to fit the page. */
export function matrixOptions(plot: MatrixPlot): Plot.PlotOptions {
  const { totals, rows, columns } = occupied(plot);
  const cells = rows.flatMap((y) =>
    columns.flatMap((x) => (plot.counts[y][x] > 0 ? { x, y, count: plot.counts[y][x] } : [])),
  );
  const { labels } = shorten(plot.classes);
  const [left, top] = [rows, columns].map((shown) => shorten(shown.map((at) => plot.classes[at])).width);
  const digits = Math.max(...totals).toLocaleString("en").length;
  const margins = { marginLeft: left + 20, marginRight: 0.7 * top, marginTop: 24 + 0.72 * top, marginBottom: 4 };
  const needed = margins.marginLeft + margins.marginRight + columns.length * (6 + CHARACTER_WIDTH * digits);
  const axis = { tickFormat: (at: number) => labels[at], tickSize: 0, padding: 0.06, labelAnchor: "center" } as const;
  return {
    ...margins,
    width: Math.max(needed, isLarge(plot) ? WIDTHS.large : WIDTHS.small),
    height: margins.marginTop + 4 + rows.length * (rows.length > FEW_COLUMNS ? ROW_HEIGHT : 2 * ROW_HEIGHT),
    x: { ...axis, domain: columns, axis: "top", tickRotate: -45, label: "Predicted" },
    y: { ...axis, domain: rows, label: "True", grid: rows.length > FEW_COLUMNS },
    opacity: { type: "identity" },
    marks: [
      Plot.cell(cells, {
        x: "x",
        y: "y",
        fill: ({ x, y }) => (x === y ? ACCENT : WRONG),
        fillOpacity: ({ y, count }) => 0.1 + (0.55 * count) / totals[y],
      }),
      Plot.text(cells, { x: "x", y: "y", text: ({ count }) => count.toLocaleString("en") }),
    ],
  };
}
